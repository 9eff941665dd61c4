//! A user's target function, in x1, x2, ….

use exmex::{BinOp, Express, FlatEx, FloatOpsFactory, MakeOperators, MatchLiteral, Operator};

use super::truth::sine_integral;
use crate::SettingError;

const LONGEST: usize = 2_000;
/// Stands for a leading minus, which in exmex would bind before `^` and make -x^2 positive.
const NEGATE: &str = "¬";

pub struct Formula {
    expression: FlatEx<f64, Operators, Literals>,
    /// The input that each of the expression's variables stands for.
    inputs: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Operators;

impl MakeOperators<f64> for Operators {
    fn make<'a>() -> Vec<Operator<'a, f64>> {
        let binary = |name, prio, apply| {
            Operator::make_bin(name, BinOp { apply, prio, is_commutative: false })
        };
        let mut operators = FloatOpsFactory::<f64>::make();
        operators.retain(|operator| operator.repr() != "^");
        operators.extend([
            binary("^", 9, f64::powf),
            binary(NEGATE, 8, |_, x| -x),
            Operator::make_unary("Si", sine_integral),
            Operator::make_constant("pi", std::f64::consts::PI),
        ]);
        operators
    }
}

/// Numbers with exponents, which exmex's own matcher lacks.
#[derive(Clone, Debug)]
struct Literals;

impl MatchLiteral for Literals {
    fn is_literal(text: &str) -> Option<&str> {
        let (_, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
        text.starts_with(|c: char| c.is_ascii_digit() || c == '.').then(|| &text[..length])
    }
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self, SettingError> {
        let error = |problem: String| {
            SettingError::new("formula", problem, "write it like \"Si(x1/0.01)*exp(-x1^2/2)\"")
        };
        if text.len() > LONGEST {
            return Err(error(format!("is longer than the limit of {LONGEST} characters")));
        }
        let expression: FlatEx<f64, Operators, Literals> =
            FlatEx::parse(&with_usual_minus(text))
                .map_err(|cause| error(format!("cannot be read: {cause}")))?;
        let input = |name: &String| {
            let number = if name == "x" { "1" } else { name.strip_prefix('x').unwrap_or("") };
            let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            index.ok_or_else(|| error(format!("has `{name}`, which is no function or input")))
        };
        let inputs = expression.var_names().iter().map(input).collect::<Result<_, _>>()?;
        Ok(Self { expression, inputs })
    }

    /// The number of inputs that it needs.
    pub fn dim(&self) -> usize {
        self.inputs.iter().max().map_or(1, |last| last + 1)
    }

    pub fn at(&self, x: &[f64]) -> f64 {
        let values: Vec<f64> = self.inputs.iter().map(|&input| x[input]).collect();
        self.expression.eval(&values).unwrap_or(f64::NAN)
    }
}

fn with_usual_minus(text: &str) -> String {
    let mut rewritten = String::new();
    for c in text.replace("**", "^").chars() {
        let before = rewritten.trim_end().chars().next_back();
        if c == '-' && before.is_none_or(|before| "(,+-*/".contains(before)) {
            rewritten.push('0');
            rewritten.push_str(NEGATE);
        } else {
            rewritten.push(c);
        }
    }
    rewritten
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_usual_precedence() {
        let cases = [
            ("-x1^2/2", -4.5),
            ("exp(-x1**2)", (-9f64).exp()),
            ("6/-x1*x2", -4.0),
            ("2^-x2 - -x1", 3.25),
            ("1e-1*x2 + max(-x1, -x2)", -1.8),
            ("x1 - x2 - 1", 0.0),
            ("x1/x2/x2", 0.75),
            ("Si(pi)", 1.851_937_051_982_466),
        ];
        for (text, value) in cases {
            let found = Formula::parse(text).unwrap().at(&[3.0, 2.0]);
            assert!((found - value).abs() < 1e-12, "{text} gave {found}");
        }
    }

    #[test]
    fn names_what_it_does_not_know() {
        assert!(Formula::parse("x1 + y").err().unwrap().problem.contains("`y`"));
        for text in ["", "x0", "sin(", "x1 +", "2 x1", "foo(x1)"] {
            assert!(Formula::parse(text).is_err(), "{text}");
        }
    }
}
