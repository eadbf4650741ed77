use super::TemplateDialect::{self, *};
use super::*;

/// Formats each element as its parent, its name and its attributes.
fn format_nodes(text: &str, dialect: TemplateDialect) -> String {
    let template = Template::parse(text, dialect);
    let format_node = |node: &TemplateNode<'_>| {
        let parent = node.parent.map(|index| format!("{}>", template.nodes[index].name)).unwrap_or_default();
        let attributes = node.attributes.iter().map(|attribute| match attribute.value {
            Some((value, offset)) => format!(" {}={}", attribute.name, &text[offset..offset + value.len()]),
            None => format!(" {}", attribute.name),
        });
        format!("{parent}{}{}", node.name, attributes.collect::<String>())
    };
    let nodes = template.nodes.iter().map(format_node).chain(template.error_offset.map(|_| "error".to_owned()));
    nodes.collect::<Vec<_>>().join("; ")
}

#[test]
fn parses_each_dialect() {
    for (dialect, text, expected) in [
        (Html, "<!doctype html><ul><li a=b c = 'd'>x<li><br><X-y/></ul>", "ul; ul>li a=b c=d; ul>li; li>br; li>X-y"),
        (Html, "<!-- <a> --><script>'<b>'</script><i>", "script; i"),
        (Vue, r#"<A :b="c > d" #e>{{ f <g }}<H/></A>"#, "A :b=c > d #e; A>H"),
        (Vue, "<template lang='pug'>p <b></template><docs><A></docs>", "template lang=pug; docs"),
        (Svelte, r#"<A b={c > "}"} {...d} e="f {g ? "h" : ''}"/>"#, r#"A b={c > "}"} {...d} e=f {g ? "h" : ''}"#),
        (Svelte, "{#if a <b}it's <C d={`${'`'}`} e={/'/}/>{/if}<F/>", "C d={`${'`'}`} e={/'/}; F"),
        (Astro, "---\nlet a = <b>1\n---\n<C>{d.map(e => e <f ? <G h=`i j`>it's</G> : '<K>')}</C>", "C; C>G h=`i j`"),
        (Angular, r#"@if (a <b) { <c [(d)]="e" *f /> } @let g = h <i; {{ j <k }}"#, "c [(d)]=e *f"),
        (Lit, r#"<a-b .c=${d > e} ?f="${"g"}" ${h}>${i <j}</a-b>"#, r#"a-b .c=${d > e} ?f=${"g"} ${h}"#),
    ] {
        assert_eq!(format_nodes(text, dialect), expected, "{text}");
    }
}

#[test]
fn recovers_from_errors_and_reports_them() {
    assert_eq!(format_nodes("<a></b><c></a><d>", Html), "a; a>c; d");
    assert_eq!(format_nodes("<a b <c>", Html), "c; error");
    assert_eq!(format_nodes("<a><b c=\"d>", Vue), "a; error");
    assert_eq!(format_nodes("{a <B/>", Svelte), "B; error");
}

#[test]
fn limits_depth_and_takes_linear_time() {
    let units =
        ["<a>", "{", "{{", "<!--", "<a b='", "${", "</a", "@if (", "<script>", "{`", "<a {", "é<é", "{#snippet "];
    for dialect in [Html, Vue, Svelte, Astro, Angular, Lit] {
        for unit in units {
            let text = unit.repeat(50_000);
            assert!(Template::parse(&text, dialect).nodes.len() < 1000, "{unit}");
        }
        assert!(Template::parse(&"<a>".repeat(1000), dialect).error_offset.is_some());
    }
}

#[test]
fn every_prefix_has_valid_ranges() {
    let text =
        "---\né\n---<É/><A é=\"é{'\\é'}\" b=${`\\é`} {é}>{{é}}@if (é) {/*é*/}{#snippet é()}<script>é</script></A>";
    for dialect in [Html, Vue, Svelte, Astro, Angular, Lit] {
        for (end, _) in text.char_indices() {
            for node in Template::parse(&text[..end], dialect).nodes {
                assert_eq!(&text[node.name_range], node.name);
                assert!(text[..end].get(node.content_range).is_some());
                assert!(
                    node.attributes.iter().all(|attribute| text[attribute.range.clone()].starts_with(attribute.name))
                );
            }
        }
    }
}
