//! What the settings' types say about themselves: for messages, the dashboard and editors.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::FigureSettings;
use super::fault::suggest;
use super::section::{Header, Section};
use crate::data::DataSettings;
use crate::methods::ModelSettings;

/// One key of a table.
#[derive(Debug, Default)]
pub struct Key {
    pub name: String,
    pub help: String,
    /// The words that it takes.
    choices: Vec<String>,
    /// The other values that it takes: "a number".
    kinds: Vec<&'static str>,
}

const WHOLE: &str = "a whole number";
const TEXT: &str = "text";

impl Key {
    fn gather(&mut self, schema: &Value) {
        let listed = |key: &str| match &schema[key] {
            Value::Array(values) => values.as_slice(),
            Value::Null => &[],
            value => std::slice::from_ref(value),
        };
        let words = listed("enum").iter().chain(listed("const")).filter_map(Value::as_str);
        let before = self.choices.len();
        self.choices.extend(words.map(str::to_owned));
        for kind in listed("type").iter().filter_map(Value::as_str) {
            self.kinds.push(match kind {
                "integer" => WHOLE,
                "number" => "a number",
                "boolean" => "true or false",
                "array" => "a list",
                "string" if self.choices.len() == before => TEXT,
                _ => continue,
            });
        }
        listed("anyOf").iter().chain(listed("oneOf")).for_each(|option| self.gather(option));
    }

    /// `a number or "auto"`.
    pub fn expected(&self) -> String {
        let kinds = self.kinds.iter().map(|kind| kind.to_string());
        let mut all: Vec<_> =
            kinds.chain(self.choices.iter().map(|c| format!("\"{c}\""))).collect();
        let last = all.pop().unwrap_or_default();
        if all.is_empty() { last } else { format!("{} or {last}", all.join(", ")) }
    }

    /// How to mend a value of the wrong type.
    pub fn advise_on(&self, value: &toml::Value) -> String {
        use toml::Value::{Array, Float, Integer, String as Text};
        let name = &self.name;
        match value {
            Text(text) if text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok() => {
                format!("leave out the quotes: {name} = {text}")
            }
            Text(text) if !self.choices.is_empty() => suggest(text, &self.choices),
            Text(text) if text.contains(',') => format!("a list needs brackets: {name} = [{text}]"),
            Float(number) if number.is_finite() && self.kinds.contains(&WHOLE) => {
                format!("try {name} = {:.0}", number.abs().ceil())
            }
            Integer(..0) if self.kinds.contains(&WHOLE) => "it cannot be negative".to_owned(),
            Array(_) => "give one value in place of this list".to_owned(),
            _ if self.kinds == [TEXT] => format!("add quotes: {name} = \"{value}\""),
            _ => format!("give {}, or leave the key out for its default", self.expected()),
        }
    }
}

fn properties<T: Section>() -> Map<String, Value> {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<T>();
    schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default()
}

/// The keys of a table, in the order of their declaration.
pub fn keys<T: Section>() -> Vec<Key> {
    let describe = |(name, schema): (String, Value)| {
        let help = schema["description"].as_str().unwrap_or_default().replace('\n', " ");
        let mut key = Key { name, help, ..Key::default() };
        key.gather(&schema);
        key
    };
    properties::<T>().into_iter().map(describe).collect()
}

/// A table's schema, in which a key that sweeps also takes a list.
fn table<T: Section>() -> Value {
    let mut properties = properties::<T>();
    for (_, one) in properties.iter_mut().filter(|(key, _)| T::sweeps(key)) {
        let list = json!({"type": "array", "items": one, "minItems": 1});
        *one = json!({"description": one["description"], "anyOf": [one, list]});
    }
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

/// The JSON schema of a scenario file, for editors.
pub fn json_schema() -> Value {
    let mut model = table::<ModelSettings>();
    let about_name = "The model's name in results and in --set. Default: its method.";
    model["properties"]["name"] = json!({"description": about_name, "type": "string"});
    model["required"] = json!(["method"]);

    let mut schema = table::<Header>();
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("rflab scenario");
    schema["required"] = json!(["data", "model"]);
    let tables = &mut schema["properties"];
    tables["data"] = table::<DataSettings>();
    tables["model"] = json!({"type": "array", "items": model, "minItems": 1});
    tables["figure"] = json!({"type": "array", "items": table::<FigureSettings>()});
    tables["quick"] =
        json!({"description": "The overrides that --quick applies.", "type": "object"});
    schema
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::methods::Method;

    fn section<T: Section>(heading: &str, remark: impl Fn(&str) -> String) -> String {
        let mut text = format!("\n### {heading}\n\n| key | value | meaning |\n|---|---|---|\n");
        for key in keys::<T>() {
            let help = key.help.replace('|', "\\|").replace('*', "\\*") + &remark(&key.name);
            writeln!(text, "| `{}` | {} | {help} |", key.name, key.expected()).unwrap();
        }
        text
    }

    fn methods_with(key: &str) -> String {
        let all = keys::<ModelSettings>().remove(0).choices;
        let takes = |name: &&String| {
            let method: Method = serde_json::from_value(json!(name)).unwrap();
            ModelSettings::keys(method).contains(&key)
        };
        let methods: Vec<_> = all.iter().filter(takes).cloned().collect();
        if methods.is_empty() || methods == all {
            return String::new();
        }
        format!(" *For {}.*", methods.join(", "))
    }

    #[test]
    fn the_documented_reference_is_the_code_s() {
        let reference = section::<Header>("Top level", |_| String::new())
            + &section::<DataSettings>("`[data]`", |_| String::new())
            + &section::<ModelSettings>("`[[model]]`", methods_with)
            + &section::<FigureSettings>("`[[figure]]`", |_| String::new());
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/scenarios.md");
        let page = std::fs::read_to_string(path).unwrap();
        let (prose, documented) = page.split_at(page.find("\n### Top level").unwrap());
        if std::env::var_os("RFLAB_UPDATE_DOCS").is_some() {
            return std::fs::write(path, prose.to_owned() + &reference).unwrap();
        }
        assert_eq!(documented, reference, "run: RFLAB_UPDATE_DOCS=1 cargo test --lib reference");
    }
}
