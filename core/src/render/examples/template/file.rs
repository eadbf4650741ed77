//! Wraps the markup of an example in a component file of its framework.

use storybook_model::Framework;

use super::TemplateExample;
use super::variables::Variable;
use crate::render::examples::indent;

/// The text in an Angular template that needs a module, the module, and its package.
const ANGULAR_MODULES: [(&[&str], &str, &str); 4] = [
    (&["*ng", "[ngClass]", "[ngStyle]", "[ngSwitch]", "[ngTemplateOutlet]", " | "], "CommonModule", "common"),
    (&["ngModel"], "FormsModule", "forms"),
    (&["formControl", "formGroup"], "ReactiveFormsModule", "forms"),
    (&["routerLink"], "RouterModule", "router"),
];

fn join_blocks(blocks: &[&str]) -> String {
    blocks.iter().map(|block| block.trim()).filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn format_script_block(attributes: &str, blocks: &[&str]) -> String {
    match join_blocks(blocks) {
        code if code.is_empty() => code,
        code => format!("<script{attributes} lang=\"ts\">\n{}\n</script>\n\n", code.replace("</script", "<\\/script")),
    }
}

impl TemplateExample {
    fn list_input_names(&self) -> Vec<&str> {
        let inputs = self.variables.iter().filter(|(_, variable)| matches!(variable, Variable::Input));
        inputs.map(|(name, _)| name.as_str()).collect()
    }

    /// One line for each state variable, which `format_line` makes of its name and its initial value.
    fn format_state(&self, format_line: fn(&str, &str) -> String) -> String {
        let lines = self.variables.iter().filter_map(|(name, variable)| match variable {
            Variable::State(code) => Some(format_line(name, code) + "\n"),
            Variable::Scoped | Variable::Input => None,
        });
        lines.collect()
    }

    fn format_vue_file(&self, preamble: &str) -> String {
        let state = self.format_state(|name, code| format!("const {name} = ref({code});"));
        let is_imported = state.is_empty() || preamble.contains("{ ref }");
        let imports = format!("{}{preamble}", if is_imported { "" } else { "import { ref } from \"vue\";\n" });
        let props = match self.list_input_names().join("\", \"") {
            names if names.is_empty() => names,
            names => format!("defineProps([\"{names}\"]);\n"),
        };
        let script = format_script_block(" setup", &[&imports, &(props + &state)]);
        format!("{script}<template>\n{}\n</template>", indent(&self.markup, 2))
    }

    fn format_svelte_file(&self, preamble: &str) -> String {
        let props = match self.list_input_names().join(", ") {
            names if names.is_empty() => names,
            names => format!("let {{ {names} }} = $props();\n"),
        };
        let state = self.format_state(|name, code| format!("let {name} = $state({code});"));
        format_script_block("", &[preamble, &(props + &state)]) + &self.markup
    }

    fn format_angular_file(&self, preamble: &str, class_names: &[String]) -> String {
        let is_used = |markers: &[&str]| markers.iter().any(|marker| self.markup.contains(marker));
        let modules: Vec<_> = ANGULAR_MODULES.iter().filter(|(markers, ..)| is_used(markers)).collect();
        let core_names = if self.list_input_names().is_empty() { "Component" } else { "Component, Input" };
        let module_imports: String = modules
            .iter()
            .map(|(_, name, package)| format!("import {{ {name} }} from \"@angular/{package}\";\n"))
            .collect();
        let imports = format!("import {{ {core_names} }} from \"@angular/core\";\n{module_imports}{preamble}");
        let names: Vec<&str> =
            modules.iter().map(|module| module.1).chain(class_names.iter().map(String::as_str)).collect();
        let format_field = |(name, variable): (&String, &Variable)| match variable {
            Variable::Scoped => format!("\n  {name} = {name};"),
            Variable::State(code) if code.is_empty() => format!("\n  {name}: any;"),
            // A widened `string` would not be assignable to a union of literals.
            Variable::State(code) => format!("\n  {name}: any = {code};"),
            Variable::Input => format!("\n  @Input() {name}: any;"),
        };
        let fields: String = self.variables.iter().map(format_field).collect();
        let template = indent(&self.markup.replace('\\', "\\\\").replace('`', "\\`").replace("${", "\\${"), 4);
        let class = format!(
            "@Component({{\n  selector: \"app-example\",\n  imports: [{}],\n  template: `\n{template}\n  `,\n}})\n\
             export class Example {{{fields}{}}}",
            names.join(", "),
            if fields.is_empty() { "" } else { "\n" },
        );
        join_blocks(&[&imports, &class])
    }

    fn format_lit_file(&self, preamble: &str) -> String {
        let parameter = match self.list_input_names().join(", ") {
            names if names.is_empty() => names,
            names => format!("{{ {names} }}"),
        };
        let state = self
            .format_state(|name, code| format!("let {name} = {};", if code.is_empty() { "undefined" } else { code }));
        let function = format!("export const renderExample = ({parameter}) => html`\n{}\n`;", indent(&self.markup, 2));
        join_blocks(&[&format!("import {{ html }} from \"lit\";\n{preamble}"), &state, &function])
    }

    pub fn has_inputs(&self) -> bool {
        !self.list_input_names().is_empty()
    }

    pub fn has_variables(&self) -> bool {
        !self.variables.is_empty()
    }

    /// Whether `markup` works without a script, apart from the imports of its components.
    pub(super) fn is_static(&self) -> bool {
        self.variables.values().all(|variable| matches!(variable, Variable::Scoped))
    }

    /// A complete file. `preamble` has its imports and helpers, and `class_names` are the Angular classes among them.
    pub fn format_file(&self, preamble: &str, class_names: &[String]) -> String {
        match self.framework {
            _ if self.markup.is_empty() => String::new(),
            Framework::Vue => self.format_vue_file(preamble),
            Framework::Svelte => self.format_svelte_file(preamble),
            Framework::Angular => self.format_angular_file(preamble, class_names),
            Framework::WebComponents if self.markup.contains("${") => self.format_lit_file(preamble),
            _ if preamble.is_empty() => self.markup.clone(),
            _ => format!("<script type=\"module\">\n{preamble}\n</script>\n\n{}", self.markup),
        }
    }
}
