//! Converts evaluated MDX element trees to Markdown.

use storybook_interpreter::ir::{Atom, Expr, Stmt};
use storybook_interpreter::{Certainty, FunctionTraversal, Interpreter, ObjectKind, Value, walk_statements};
use storybook_syntax::{format_code_block, format_code_span, format_table_cell};

const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 200_000;

/// Renders the compiled MDX page in `namespace`. Returns `None` if the module is not compiled MDX.
pub fn render_compiled_page(interpreter: &mut Interpreter<'_>, namespace: &Value) -> Option<String> {
    let default = interpreter.get_field(namespace, "default");
    // In Storybook 7, `.stories.mdx` compiles to a meta with the page in `parameters.docs.page`.
    let tree = evaluate_content(interpreter, &default).or_else(|| {
        let page = interpreter.get_likely_path(&default, &["parameters", "docs", "page"]);
        evaluate_content(interpreter, &page)
    })?;
    Some(MarkdownRenderer { interpreter, depth: 0, remaining_nodes: MAX_NODES }.render_blocks(&tree))
}

/// Renders `value`, one evaluated tag or expression of an MDX source file.
pub fn render_value(interpreter: &mut Interpreter<'_>, value: &Value, is_self_closing: bool) -> String {
    let mut renderer = MarkdownRenderer { interpreter, depth: 0, remaining_nodes: MAX_NODES };
    let nodes = match renderer.interpreter.get_kind(value).cloned() {
        Some(ObjectKind::Element { tag, props, label: Some(label) })
            if label.starts_with(char::is_uppercase) && label != "Fragment" =>
        {
            // A Markdown file imported as a component evaluates to its text.
            if let Some(text) = renderer.interpreter.get_string(&tag) {
                return text.to_string();
            }
            let is_defined_in_mdx = renderer
                .interpreter
                .get_function(&tag)
                .is_some_and(|(_, module)| renderer.interpreter.get_module(module).key.ends_with(".mdx"));
            let rendered = if is_defined_in_mdx {
                renderer.interpreter.call_isolated(&tag, vec![props.clone()])
            } else {
                Value::Unknown
            };
            let nodes = Some(renderer.collect_nodes(&rendered)).filter(|nodes| !nodes.is_empty());
            if let Some(marker) =
                renderer.build_token_table_marker(&label, &props).filter(|_| nodes.is_none() && is_self_closing)
            {
                return marker;
            }
            nodes.unwrap_or_else(|| vec![Node::Component(tag, props)])
        }
        _ => renderer.collect_nodes(value),
    };
    match nodes.as_slice() {
        [Node::Text(text)] => text.to_string(),
        _ => Some(renderer.render_nodes(nodes, "\n\n"))
            .filter(|block| !block.is_empty())
            .map(|block| format!("\n{block}\n"))
            .unwrap_or_default(),
    }
}

/// Evaluates the element tree of `page`. `MDXContent` delegates to an inner function that returns the tree and stores
/// the tag-to-component map in a local variable.
fn evaluate_content(interpreter: &mut Interpreter<'_>, page: &Value) -> Option<Value> {
    let (outer, module) = interpreter.get_function(page)?;
    let mut candidates = Vec::new();
    let locals = outer.collect_local_names();
    for statement in &outer.body().statements {
        if let Stmt::Declare(_, Expr::Function(nested_function)) = statement {
            candidates.push(nested_function.clone());
        }
    }
    walk_statements(&outer.body().statements, FunctionTraversal::None, &mut |expr| {
        // A page with a layout has the inner function only as a tag.
        let reference = match expr {
            Expr::Call(call) if call.args.len() > 1 => &call.args[0].value,
            Expr::Call(call) => &call.callee,
            Expr::Element(element) => &element.tag,
            _ => return,
        };
        if let Expr::Identifier(_) = reference
            && let value = interpreter.evaluate(module, &locals, reference)
            && let Some(ObjectKind::Function(function, _)) = interpreter.get_kind(&value)
        {
            candidates.push(function.clone());
        }
    });
    let has_wrapper = outer.body_text().contains("wrapper");
    let mut inner_functions =
        candidates.iter().rev().filter(|inner| has_wrapper || inner.body_text().contains(".components"));
    inner_functions.find_map(|inner| {
        let root = inner.find_return_expr()?;
        interpreter.infer_jsx_runtime(module, root);
        let tree = interpreter.evaluate(module, &inner.collect_local_names(), root);
        matches!(interpreter.get_kind(&tree), Some(ObjectKind::Element { .. })).then_some(tree)
    })
}

enum Node {
    Text(Atom),
    /// An HTML tag and its props.
    Tag(Atom, Value),
    /// A component and its props.
    Component(Value, Value),
}

struct MarkdownRenderer<'m, 'a> {
    interpreter: &'m mut Interpreter<'a>,
    depth: usize,
    remaining_nodes: usize,
}

fn is_inline(tag: &str) -> bool {
    matches!(
        tag,
        "a" | "b"
            | "br"
            | "code"
            | "del"
            | "em"
            | "i"
            | "img"
            | "input"
            | "kbd"
            | "small"
            | "span"
            | "strong"
            | "sub"
            | "sup"
            | "u"
    )
}

fn indent_lines(text: &str, first_prefix: &str, continuation_prefix: &str) -> String {
    let lines = text
        .lines()
        .enumerate()
        .map(|(index, line)| format!("{}{line}", if index == 0 { first_prefix } else { continuation_prefix }));
    lines.map(|line| line.trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

impl MarkdownRenderer<'_, '_> {
    /// Runs `write` one level deeper. Returns the default value once `MAX_DEPTH` or `MAX_NODES` is reached.
    fn run_nested<T: Default>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH || self.remaining_nodes == 0 {
            return T::default();
        }
        (self.depth, self.remaining_nodes) = (self.depth + 1, self.remaining_nodes - 1);
        let output = write(self);
        self.depth -= 1;
        output
    }

    fn collect_nodes(&mut self, value: &Value) -> Vec<Node> {
        self.run_nested(|this| {
            let value = this.interpreter.force(value);
            if let Some(items) = this.interpreter.get_items(&value) {
                return items.iter().flat_map(|item| this.collect_nodes(item)).collect();
            }
            match (&value, this.interpreter.get_kind(&value).cloned()) {
                (Value::String(_) | Value::Number(_), _) => {
                    let text = this.interpreter.stringify(&value);
                    this.remaining_nodes =
                        this.remaining_nodes.saturating_sub(text.as_ref().map_or(0, |text| text.len() / 64));
                    text.map(Node::Text).into_iter().collect()
                }
                (_, Some(ObjectKind::Element { label: Some(label), props, .. })) if label == "Fragment" => {
                    this.collect_children(&props)
                }
                (_, Some(ObjectKind::Element { tag: Value::String(tag), props, .. })) => vec![Node::Tag(tag, props)],
                (_, Some(ObjectKind::Element { tag: Value::Unknown, label: Some(tag), props })) => {
                    vec![Node::Tag(tag, props)]
                }
                (_, Some(ObjectKind::Element { tag, props, .. })) => vec![Node::Component(tag, props)],
                _ => Vec::new(),
            }
        })
    }

    fn collect_children(&mut self, props: &Value) -> Vec<Node> {
        let children = self.interpreter.get_likely_path(props, &["children"]);
        self.collect_nodes(&children)
    }

    fn get_string_prop(&mut self, props: &Value, name: &str) -> Option<String> {
        let value = self.interpreter.get_likely_path(props, &[name]);
        self.interpreter.get_string(&value).map(|text| text.to_string())
    }

    fn render_blocks(&mut self, value: &Value) -> String {
        let nodes = self.collect_nodes(value);
        self.render_nodes(nodes, "\n\n")
    }

    fn render_child_blocks(&mut self, props: &Value, separator: &str) -> String {
        let nodes = self.collect_children(props);
        self.render_nodes(nodes, separator)
    }

    /// Renders `nodes` as blocks joined by `separator`. Consecutive text and inline tags form one paragraph.
    fn render_nodes(&mut self, nodes: Vec<Node>, separator: &str) -> String {
        let mut blocks = vec![String::new()];
        for node in nodes {
            let block = match &node {
                Node::Tag(tag, props) if !is_inline(tag) => self.run_nested(|this| this.render_block(tag, props)),
                Node::Component(tag, props) => self.run_nested(|this| this.render_component(tag, props)),
                _ => {
                    let text = self.render_inline(&node);
                    blocks.last_mut().into_iter().for_each(|paragraph| paragraph.push_str(&text));
                    continue;
                }
            };
            blocks.extend([block, String::new()]);
        }
        blocks.iter().map(|block| block.trim()).filter(|block| !block.is_empty()).collect::<Vec<_>>().join(separator)
    }

    fn render_inner_text(&mut self, props: &Value) -> String {
        self.run_nested(|this| this.collect_children(props).iter().map(|node| this.render_inline(node)).collect())
    }

    fn render_inline(&mut self, node: &Node) -> String {
        let (tag, props) = match node {
            Node::Text(text) => return text.to_string(),
            Node::Component(_, props) => return self.render_inner_text(props),
            Node::Tag(tag, props) => (tag.as_str(), props),
        };
        let text = self.render_inner_text(props);
        match tag {
            "br" => "\n".into(),
            "img" => self
                .get_string_prop(props, "alt")
                .filter(|alt| !alt.is_empty())
                .map(|alt| format!("![{alt}]()"))
                .unwrap_or_default(),
            _ if text.trim().is_empty() || tag == "style" => String::new(),
            "strong" | "b" => format!("**{text}**"),
            "em" | "i" => format!("_{text}_"),
            "del" => format!("~~{text}~~"),
            "code" | "kbd" => format_code_span(&text),
            "a" => self
                .get_string_prop(props, "href")
                .map_or(text.clone(), |href| format!("[{text}]({})", href.replace(')', "%29"))),
            _ => text,
        }
    }

    fn render_block(&mut self, tag: &str, props: &Value) -> String {
        match tag {
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                let level = usize::from(tag.as_bytes()[1] - b'0');
                format!("{} {}", "#".repeat(level), self.render_inner_text(props).trim().replace('\n', " "))
            }
            "p" => self.render_inner_text(props),
            "hr" => "---".into(),
            "style" | "script" | "svg" => String::new(),
            "blockquote" => indent_lines(&self.render_child_blocks(props, "\n\n"), "> ", "> "),
            "ul" | "ol" => {
                let items = self.find_children_by_tag(props, &["li"]);
                let render_item = |(index, props): (usize, &Value)| {
                    let bullet = if tag == "ol" { format!("{}. ", index + 1) } else { "- ".into() };
                    indent_lines(&self.render_child_blocks(props, "\n"), &bullet, &" ".repeat(bullet.len()))
                };
                items.iter().enumerate().map(render_item).collect::<Vec<_>>().join("\n")
            }
            "pre" => {
                let code = self.find_children_by_tag(props, &["code"]).pop().unwrap_or_else(|| props.clone());
                let language = self.get_string_prop(&code, "className").unwrap_or_default();
                format_code_block(
                    &self.render_inner_text(&code),
                    language.strip_prefix("language-").unwrap_or_default(),
                )
            }
            "table" => self.render_table(props),
            _ => self.render_child_blocks(props, "\n\n"),
        }
    }

    /// Returns the props of each child whose tag is in `tag_names`.
    fn find_children_by_tag(&mut self, props: &Value, tag_names: &[&str]) -> Vec<Value> {
        let get_matching_props = |node| match node {
            Node::Tag(tag, props) if tag_names.contains(&tag.as_str()) => Some(props),
            _ => None,
        };
        self.collect_children(props).into_iter().filter_map(get_matching_props).collect()
    }

    fn render_table(&mut self, props: &Value) -> String {
        let mut parents = self.find_children_by_tag(props, &["thead", "tbody", "tfoot"]);
        parents.push(props.clone());
        let rows: Vec<Value> = parents.iter().flat_map(|parent| self.find_children_by_tag(parent, &["tr"])).collect();
        let mut lines = Vec::new();
        for row in rows {
            let cells = self.find_children_by_tag(&row, &["th", "td"]);
            let texts = cells.iter().map(|cell| format_table_cell(&self.render_inner_text(cell)));
            lines.push(format!("| {} |", texts.collect::<Vec<_>>().join(" | ")));
            if lines.len() == 1 {
                lines.push(format!("|{}", " --- |".repeat(cells.len())));
            }
        }
        lines.join("\n")
    }

    fn build_token_table_marker(&mut self, name: &str, props: &Value) -> Option<String> {
        let props_json = self.interpreter.to_json(props, Certainty::Likely);
        let texts =
            props_json.as_object().into_iter().flat_map(|props| props.values()).filter_map(|value| value.as_str());
        storybook_tokens::build_table_marker(name, texts)
    }

    /// Renders a component. Storybook's doc blocks have minified names, so they are recognized by their props.
    fn render_component(&mut self, tag: &Value, props: &Value) -> String {
        if let Some(code) = self.get_string_prop(props, "code") {
            return format_code_block(&code, &self.get_string_prop(props, "language").unwrap_or_default());
        }
        // Reading a doc block's docgen would load Storybook's entire doc blocks chunk.
        let is_doc_block =
            self.interpreter.get_keys(props).0.iter().any(|key| matches!(key.as_str(), "of" | "title" | "children"));
        let docgen =
            if is_doc_block { Value::Undefined } else { self.interpreter.get_likely_path(tag, &["__docgenInfo"]) };
        let name = self.get_string_prop(&docgen, "displayName");
        if let Some(marker) = name.and_then(|name| self.build_token_table_marker(&name, props)) {
            return marker;
        }
        if self.interpreter.get_keys(props).0.is_empty() {
            // A component without props may be an imported MDX or Markdown file.
            return evaluate_content(self.interpreter, tag).map(|tree| self.render_blocks(&tree)).unwrap_or_default();
        }
        let mut parts: Vec<String> = ["subtitle", "description", "markdown", "text"]
            .iter()
            .filter_map(|name| self.get_string_prop(props, name))
            .collect();
        let colors = self.interpreter.get_likely_path(props, &["colors"]);
        if let Some(swatches) = self.interpreter.to_json(&colors, Certainty::Likely).as_object() {
            let named_swatches = swatches.iter().filter(|(name, _)| *name != "$");
            let lines = named_swatches.filter_map(|(name, color)| Some(format!("- {name}: `{}`", color.as_str()?)));
            parts.push(lines.collect::<Vec<_>>().join("\n"));
        }
        parts.push(self.render_child_blocks(props, "\n\n"));
        parts.retain(|part| !part.is_empty());
        // A `title` without content belongs to `<Meta title>` and is omitted.
        let title =
            self.get_string_prop(props, "title").filter(|_| !parts.is_empty()).map(|title| format!("**{title}**"));
        title.into_iter().chain(parts).collect::<Vec<_>>().join("\n\n")
    }
}
