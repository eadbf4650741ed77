//! Extracts the render function, the template and the args from a story's source text.

use std::ops::Range;

use storybook_model::SortExt;
use storybook_syntax::{parse_expression, span_to_range, strip_parens_and_assertions};
use swc_common::Spanned;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::attributes::Attributes;
use super::{Example, dedent, indent};

pub struct StorySource {
    text: String,
    story: Box<ast::Expr>,
}

fn find_property<'a>(object: &'a ast::Expr, name: &str) -> Option<&'a ast::Expr> {
    let pairs = object.as_object()?.props.iter().filter_map(|field| field.as_prop()?.as_key_value());
    pairs
        .into_iter()
        .find(|pair| {
            pair.key.as_ident().is_some_and(|key| key.sym == name)
                || pair.key.as_str().is_some_and(|key| key.value == name)
        })
        .map(|pair| strip_parens_and_assertions(&pair.value))
}

impl StorySource {
    /// Parses a story's expression, or a manifest's `const Name = () => …`.
    pub fn parse(source: &str) -> Option<Self> {
        let text =
            source.strip_prefix("const ").and_then(|rest| rest.split_once(" = ")).map_or(source, |(_, value)| value);
        Some(Self { story: parse_expression(text).ok()?, text: text.to_owned() })
    }

    /// The story's object or function, unwrapped from a CSF factory call if there is one.
    fn get_annotations(&self) -> &ast::Expr {
        match strip_parens_and_assertions(&self.story) {
            ast::Expr::Call(call) if call.args.len() == 1 => strip_parens_and_assertions(&call.args[0].expr),
            story => story,
        }
    }

    fn get_text(&self, node: &impl Spanned) -> &str {
        self.text.get(span_to_range(node.span())).unwrap_or_default()
    }

    pub fn get_arg_source(&self, name: &str) -> Option<String> {
        Some(dedent(self.get_text(find_property(find_property(self.get_annotations(), "args")?, name)?)))
    }

    pub fn render_text(&self) -> Option<&str> {
        let story = self.get_annotations();
        find_property(story, "render")
            .or((story.is_arrow() || story.is_fn_expr()).then_some(story))
            .map(|render| self.get_text(render))
    }

    /// The markup of a Vue, Angular or Lit story.
    pub fn extract_template(&self) -> Option<String> {
        let mut finder = TemplateFinder(None);
        self.story.visit_with(&mut finder);
        let range = span_to_range(finder.0?);
        Some(self.text.get(range.start + 1..range.end.checked_sub(1)?)?.to_owned())
    }

    /// The body of a React story's render function, with its args inlined.
    pub fn render_example(&self, attributes: &Attributes, keep_types: bool) -> Option<Example> {
        let story = self.get_annotations();
        let (param, block, value) = match find_property(story, "render").unwrap_or(story) {
            ast::Expr::Arrow(arrow) => match &*arrow.body {
                ast::ArrowFunctionBody::Expr(value) => (arrow.params.first(), None, Some(&**value)),
                ast::ArrowFunctionBody::FunctionBody(block) => (arrow.params.first(), Some(block), None),
            },
            ast::Expr::Fn(function) => {
                (function.function.params.first().map(|param| &param.pat), function.function.body.as_ref(), None)
            }
            _ => return None,
        };
        let get_return_value = || match block?.stmts.as_slice() {
            [ast::Stmt::Return(statement)] => statement.arg.as_deref(),
            _ => None,
        };
        let mut inliner = Inliner::new(&self.text, param, attributes, keep_types);
        let value = value.or_else(get_return_value).map(strip_parens_and_assertions);
        value.iter().for_each(|value| value.visit_with(&mut inliner));
        block.filter(|_| value.is_none()).iter().for_each(|block| block.visit_with(&mut inliner));
        let args_declaration = param.filter(|_| inliner.needs_variables).map(|param| {
            inliner.edits.clear();
            let pattern = self.get_text(param);
            let untyped =
                pattern.rfind('}').map_or_else(|| pattern.split(':').next().unwrap_or(pattern), |end| &pattern[..=end]);
            // `as const` keeps string literals assignable to unions, but would make an array readonly.
            let args = attributes.format_object();
            let cast = if keep_types && args.contains(": \"") && !args.contains(": [") { " as const" } else { "" };
            format!("const {} = {args}{cast};", storybook_syntax::collapse_whitespace(untyped))
        });
        let code = dedent(&inliner.apply_edits(span_to_range(value.map(Spanned::span).or(block.map(Spanned::span))?)));
        let body = match (args_declaration, value) {
            (None, Some(_)) => return Some(Example { code, is_block: false, note: None }),
            (None, None) => code,
            (Some(args_declaration), None) => format!("{{\n  {args_declaration}{}", code.strip_prefix('{')?),
            (Some(args_declaration), Some(_)) => {
                format!("{{\n  {args_declaration}\n  return (\n{}\n  );\n}}", indent(&code, 4))
            }
        };
        Some(Example { code: format!("function Example() {body}"), is_block: true, note: None })
    }
}

struct TemplateFinder(Option<swc_common::Span>);

impl Visit for TemplateFinder {
    fn visit_key_value_prop(&mut self, pair: &ast::KeyValueProp) {
        match pair.key.as_ident().map(|key| key.sym.as_str()) {
            Some("template") if matches!(*pair.value, ast::Expr::Tpl(_) | ast::Expr::Lit(ast::Lit::Str(_))) => {
                self.0.get_or_insert(pair.value.span());
            }
            Some("args" | "parameters" | "decorators" | "play") => {}
            _ => pair.visit_children_with(self),
        }
    }

    fn visit_tagged_tpl(&mut self, tagged: &ast::TaggedTpl) {
        if tagged.tag.as_ident().is_some_and(|tag| tag.sym == "html") {
            self.0.get_or_insert(tagged.tpl.span);
        }
    }
}

/// Collects the edits that replace references to the render function's parameter with arg values.
struct Inliner<'a> {
    text: &'a str,
    attributes: &'a Attributes,
    keep_types: bool,
    /// The binding of the whole args object, or of the rest element.
    args_binding: Option<ast::Id>,
    /// Each destructured arg and its local name.
    destructured_args: Vec<(String, ast::Id)>,
    edits: Vec<(Range<usize>, String)>,
    /// Type annotations to remove, whether or not the args are inlined.
    removed_types: Vec<Range<usize>>,
    /// Whether inlining would change the semantics, in which case the args are declared as variables.
    needs_variables: bool,
}

impl<'a> Inliner<'a> {
    fn new(text: &'a str, param: Option<&ast::Pat>, attributes: &'a Attributes, keep_types: bool) -> Self {
        let name = |pattern: &ast::Pat| pattern.as_ident().map(|name| name.to_id());
        let mut inliner = Self {
            text,
            attributes,
            keep_types,
            args_binding: param.and_then(name),
            destructured_args: Vec::new(),
            edits: Vec::new(),
            removed_types: Vec::new(),
            needs_variables: false,
        };
        for field in param.and_then(ast::Pat::as_object).iter().flat_map(|object| &object.props) {
            inliner.needs_variables |= match field {
                ast::ObjectPatProp::Assign(shorthand) => shorthand.value.is_some(),
                ast::ObjectPatProp::KeyValue(pair) => !pair.value.is_ident() || !pair.key.is_ident(),
                ast::ObjectPatProp::Rest(_) => false,
            };
            match field {
                ast::ObjectPatProp::Rest(rest) => inliner.args_binding = name(&rest.arg),
                ast::ObjectPatProp::Assign(shorthand) => {
                    inliner.destructured_args.push((shorthand.key.sym.to_string(), shorthand.key.to_id()))
                }
                ast::ObjectPatProp::KeyValue(pair) => {
                    inliner
                        .destructured_args
                        .extend(pair.key.as_ident().map(|key| key.sym.to_string()).zip(name(&pair.value)));
                }
            }
        }
        inliner
    }

    fn is_args_object(&self, expr: &ast::Expr) -> bool {
        self.args_binding.is_some()
            && strip_parens_and_assertions(expr).as_ident().map(ast::Ident::to_id) == self.args_binding
    }

    fn resolve_arg(&self, expr: &ast::Expr) -> Option<String> {
        let name = match expr {
            ast::Expr::Member(member) if self.is_args_object(&member.obj) => member.prop.as_ident()?.sym.as_str(),
            ast::Expr::Ident(local) => &self.destructured_args.iter().find(|(_, id)| *id == local.to_id())?.0,
            _ => return None,
        };
        Some(self.attributes.get_expression(name).unwrap_or_else(|| "undefined".into()))
    }

    fn remove_type(&mut self, range: Range<usize>) {
        self.removed_types.extend((!self.keep_types).then_some(range));
    }

    fn apply_edits(mut self, span_range: Range<usize>) -> String {
        let text = self.text;
        self.edits.extend(self.removed_types.into_iter().map(|range| (range, String::new())));
        self.edits.stable_sort_by_key(|(range, _)| range.start);
        let (mut code, mut offset) = (String::new(), span_range.start);
        for (range, replacement) in self.edits {
            let Some(unchanged) = text.get(offset..range.start) else { continue };
            code.push_str(unchanged);
            if replacement.is_empty() {
                code.truncate(code.trim_end().len());
            }
            code.push_str(&replacement);
            offset = range.end;
        }
        code + text.get(offset..span_range.end).unwrap_or_default()
    }
}

fn get_attribute_name(attribute: &ast::JSXAttrOrSpread) -> Option<String> {
    match attribute {
        ast::JSXAttrOrSpread::JSXAttr(ast::JSXAttr { name: ast::JSXAttrName::Ident(name), .. }) => {
            Some(name.sym.to_string())
        }
        _ => None,
    }
}

impl Visit for Inliner<'_> {
    fn visit_jsx_element(&mut self, element: &ast::JSXElement) {
        let attributes = &element.opening.attrs;
        let is_args = |attribute: &ast::JSXAttrOrSpread| matches!(attribute, ast::JSXAttrOrSpread::SpreadElement(spread) if self.is_args_object(&spread.expr));
        if let Some(spread_index) = attributes.iter().position(is_args) {
            let mut excluded: Vec<String> = self.destructured_args.iter().map(|(name, _)| name.clone()).collect();
            excluded.extend((!element.children.is_empty()).then(|| "children".to_owned()));
            excluded.extend(attributes[spread_index..].iter().filter_map(get_attribute_name));
            if let (None, Some(children)) = (
                &element.closing,
                self.attributes.format_children().filter(|_| !excluded.iter().any(|name| name == "children")),
            ) {
                let (end, tag) = (
                    span_to_range(element.span).end,
                    self.text.get(span_to_range(element.opening.name.span())).unwrap_or_default(),
                );
                self.edits.extend([(end - 2..end - 2, String::new()), (end - 2..end, format!(">{children}</{tag}>"))]);
                excluded.push("children".into());
            }
            // The spread overrides the attributes that precede it.
            let is_replaced =
                |name: &String| !excluded.contains(name) && self.attributes.get_expression(name).is_some();
            let replaced = attributes[..spread_index]
                .iter()
                .filter(|attribute| get_attribute_name(attribute).is_some_and(|name| is_replaced(&name)));
            let removals: Vec<_> = replaced.map(|attribute| (span_to_range(attribute.span()), String::new())).collect();
            // The span of a spread excludes its braces.
            let inner = span_to_range(attributes[spread_index].span());
            self.edits.extend(removals);
            self.edits.push((
                inner.start.saturating_sub(1)..inner.end + 1,
                self.attributes.format_attributes(&excluded).join(" "),
            ));
        }
        element.visit_children_with(self);
    }

    fn visit_jsx_attr_or_spread(&mut self, attribute: &ast::JSXAttrOrSpread) {
        if !matches!(attribute, ast::JSXAttrOrSpread::SpreadElement(spread) if self.is_args_object(&spread.expr)) {
            attribute.visit_children_with(self);
        }
    }

    /// Called for a reference that could not be inlined, and for a declaration that shadows an arg.
    fn visit_ident(&mut self, name: &ast::Ident) {
        let id = name.to_id();
        self.needs_variables |=
            self.args_binding.as_ref() == Some(&id) || self.destructured_args.iter().any(|(_, binding)| *binding == id);
    }

    fn visit_jsx_element_name(&mut self, name: &ast::JSXElementName) {
        if !matches!(name, ast::JSXElementName::Ident(tag) if tag.sym.starts_with(char::is_lowercase)) {
            name.visit_children_with(self);
        }
    }

    fn visit_jsx_attr(&mut self, attribute: &ast::JSXAttr) {
        let value = match &attribute.value {
            Some(ast::JSXAttrValue::JSXExprContainer(ast::JSXExprContainer {
                expr: ast::JSXExpr::Expr(expr), ..
            })) => self.resolve_arg(expr),
            _ => None,
        };
        match value {
            Some(code) if code == "undefined" => self.edits.push((span_to_range(attribute.span), String::new())),
            Some(code) if code.starts_with('"') && !code.contains(['\\', '&']) => {
                self.edits.push((span_to_range(attribute.value.span()), code))
            }
            _ => attribute.visit_children_with(self),
        }
    }

    fn visit_expr(&mut self, expr: &ast::Expr) {
        match (self.resolve_arg(expr), expr) {
            (Some(code), _) if code.contains("=>") => {
                return self.edits.push((span_to_range(expr.span()), format!("({code})")));
            }
            (Some(code), _) => return self.edits.push((span_to_range(expr.span()), code)),
            (
                None,
                ast::Expr::TsAs(ast::TsAsExpr { expr: inner, .. })
                | ast::Expr::TsSatisfies(ast::TsSatisfiesExpr { expr: inner, .. })
                | ast::Expr::TsConstAssertion(ast::TsConstAssertion { expr: inner, .. })
                | ast::Expr::TsNonNull(ast::TsNonNullExpr { expr: inner, .. }),
            ) => self.remove_type(span_to_range(inner.span()).end..span_to_range(expr.span()).end),
            _ => {}
        }
        expr.visit_children_with(self);
    }

    fn visit_ts_type_ann(&mut self, annotation: &ast::TsTypeAnn) {
        self.remove_type(span_to_range(annotation.span));
    }

    fn visit_ts_type_param_instantiation(&mut self, arguments: &ast::TsTypeParamInstantiation) {
        self.remove_type(span_to_range(arguments.span));
    }
}
