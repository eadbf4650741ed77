//! Reads the statements of a stylesheet that determine which classes Tailwind compiles.

use storybook_syntax::css::{self, Statement};

use crate::StylesheetImport;
use crate::conditions::split_at_rule;
use crate::source::unescape_name;

pub enum Directive {
    /// `@import`, `@use` or `@forward`.
    Import(String),
    /// An import of Tailwind 4's default theme.
    DefaultTheme,
    Prefix(String),
    /// A declaration in `@theme`. `name` has no leading hyphens.
    Variable {
        name: String,
        is_initial: bool,
    },
    /// `values` are as in the tables of utilities.
    Utility {
        root: String,
        values: Vec<String>,
    },
    Variant(String),
    /// `has_class_option` is true if an option may rename the plugin's classes.
    Plugin {
        specifier: String,
        has_class_option: bool,
    },
    Config(String),
}

#[derive(Default)]
pub struct StylesheetDirectives {
    pub directives: Vec<Directive>,
    /// The stylesheet emits Tailwind's utilities.
    pub has_utilities: bool,
}

/// Converts the arguments of each `--value()` in `text` to the values of a table of utilities.
fn list_accepted_values(text: &str) -> impl Iterator<Item = String> {
    let arguments = text.split("--value(").skip(1).flat_map(|rest| rest.split(')').next().unwrap_or(rest).split(','));
    arguments.map(str::trim).map(|argument| match argument {
        "integer" | "number" | "percentage" => format!("#{argument}"),
        "ratio" => "#fraction".to_owned(),
        _ if argument.starts_with("--default(") => ".".to_owned(),
        _ if argument.starts_with('[') => "[]".to_owned(),
        _ if argument.starts_with(['"', '\'']) => argument.trim_matches(['"', '\'']).to_owned(),
        _ if argument.starts_with("--") => {
            let name = unescape_name(argument).replace(char::is_whitespace, "");
            name.split('*').next().unwrap_or_default().trim_end_matches('-').to_owned()
        }
        _ => "#any".to_owned(),
    })
}

impl StylesheetDirectives {
    /// Whether `text` may have a directive. Most stylesheets of libraries have none, and need not be parsed.
    fn may_have_directives(text: &str) -> bool {
        const NAMES: [&str; 10] = [
            "import",
            "use",
            "forward",
            "tailwind",
            "theme",
            "utility",
            "custom-variant",
            "variant",
            "plugin",
            "config",
        ];
        text.split('@').skip(1).any(|rest| NAMES.iter().any(|name| rest.starts_with(name)))
    }

    pub fn parse(text: &str) -> Self {
        let mut sheet = Self::default();
        if Self::may_have_directives(text) {
            css::walk_statements(&css::blank_line_comments(text), &mut |rules, statement| match statement {
                Statement::AtRule(rule) | Statement::BlockStart(rule) => sheet.add_at_rule(rule, rules.is_empty()),
                Statement::Declaration { property, value, .. } => sheet.add_declaration(rules, property, value),
            });
        }
        sheet
    }

    fn add_import(&mut self, import: StylesheetImport) {
        self.directives.extend(import.theme_options.prefix.clone().map(Directive::Prefix));
        let package_path = import.specifier.rsplit("node_modules/").next().unwrap_or_default();
        let Some(file) = package_path.trim_end_matches(".css").strip_prefix("tailwindcss") else {
            return self.directives.push(Directive::Import(import.specifier));
        };
        match file {
            "" | "/index" | "/theme" => self.directives.push(Directive::DefaultTheme),
            "/utilities" | "/preflight" | "/base" | "/components" => {}
            _ => return self.directives.push(Directive::Import(import.specifier)),
        }
        self.has_utilities |= matches!(file, "" | "/index" | "/utilities") && !import.theme_options.is_reference;
    }

    fn add_at_rule(&mut self, rule: &str, is_top_level: bool) {
        if let Some(import) = StylesheetImport::parse(rule) {
            return self.add_import(import);
        }
        let Some((name, parameters)) = split_at_rule(rule) else { return };
        let first_word = parameters.split([' ', '\t', '\r', '\n', '(']).next().unwrap_or_default();
        let specifier = || parameters.split(['"', '\'']).nth(1).unwrap_or(parameters).to_owned();
        let directive = match name {
            "tailwind" => return self.has_utilities |= first_word == "utilities",
            "theme" => match parameters.split_once("prefix(").and_then(|(_, rest)| rest.split_once(')')) {
                Some((prefix, _)) => Directive::Prefix(prefix.to_owned()),
                None => return,
            },
            "utility" => match unescape_name(first_word).strip_suffix("-*") {
                Some(root) => Directive::Utility { root: root.to_owned(), values: Vec::new() },
                None => Directive::Utility { root: unescape_name(first_word), values: vec![".".to_owned()] },
            },
            "custom-variant" => Directive::Variant(first_word.to_owned()),
            "variant" if is_top_level => Directive::Variant(first_word.to_owned()),
            "plugin" => Directive::Plugin { specifier: specifier(), has_class_option: false },
            "config" => Directive::Config(specifier()),
            _ => return,
        };
        self.directives.push(directive);
    }

    fn add_declaration(&mut self, rules: &[&str], property: &str, value: &str) {
        let is_inside = |name: &str| rules.iter().any(|rule| rule.starts_with(name));
        if let Some(name) =
            property.strip_prefix("--").filter(|_| rules.last().is_some_and(|rule| rule.starts_with("@theme")))
        {
            let (name, is_initial) = (unescape_name(name), value == "initial");
            return self.directives.push(Directive::Variable { name, is_initial });
        }
        match self.directives.last_mut() {
            Some(Directive::Utility { values, .. }) if is_inside("@utility") => {
                values.extend(
                    list_accepted_values(value).chain(value.contains("--modifier(").then(|| "/any".to_owned())),
                );
            }
            Some(Directive::Plugin { has_class_option, .. }) if is_inside("@plugin") => {
                *has_class_option |= property == "className";
            }
            _ => {}
        }
    }
}
