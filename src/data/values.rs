//! A column whose kind is known.

use super::DateOrder;

/// The code of a missing category.
pub const NO_LEVEL: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub enum Values {
    /// NaN is missing.
    Numbers(Vec<f64>),
    /// Days since 1970, and the order of day and month if the text needed one.
    Dates(Vec<f64>, Option<DateOrder>),
    /// Grey levels, kept small because picture sets are large.
    Pixels(Vec<u8>),
    /// Each code counts into the labels.
    Categories { codes: Vec<u32>, labels: Vec<String> },
}

impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Dates(values, _) => values.len(),
            Self::Pixels(levels) => levels.len(),
            Self::Categories { codes, .. } => codes.len(),
        }
    }

    /// A category's is its code. NaN is missing.
    #[inline]
    pub fn number(&self, row: usize) -> f64 {
        match self {
            Self::Numbers(values) | Self::Dates(values, _) => values[row],
            Self::Pixels(levels) => levels[row].into(),
            Self::Categories { codes, .. } if codes[row] == NO_LEVEL => f64::NAN,
            Self::Categories { codes, .. } => codes[row].into(),
        }
    }

    pub fn missing(&self) -> usize {
        (0..self.len()).filter(|&row| self.number(row).is_nan()).count()
    }

    /// Empty for other kinds than categories.
    pub fn labels(&self) -> &[String] {
        if let Self::Categories { labels, .. } = self { labels } else { &[] }
    }

    /// How many of `rows` have each label.
    pub fn counts(&self, rows: &[usize]) -> Vec<usize> {
        let mut counts = vec![0; self.labels().len()];
        let codes = rows.iter().map(|&row| self.number(row)).filter(|code| !code.is_nan());
        codes.for_each(|code| counts[code as usize] += 1);
        counts
    }

    pub fn kind_name(&self) -> String {
        match self {
            Self::Numbers(_) | Self::Pixels(_) => "number".to_owned(),
            Self::Dates(..) => "date".to_owned(),
            Self::Categories { labels, .. } => format!("category ({})", labels.len()),
        }
    }
}

/// The distinct values but NaN, sorted, unless there are more than `most`.
pub fn few_distinct(values: impl Iterator<Item = f64>, most: usize) -> Option<Vec<f64>> {
    let mut distinct = Vec::new();
    for value in values.filter(|value| !value.is_nan()) {
        if !distinct.contains(&value) {
            distinct.push(value);
        }
        if distinct.len() > most {
            return None;
        }
    }
    distinct.sort_by(f64::total_cmp);
    Some(distinct)
}
