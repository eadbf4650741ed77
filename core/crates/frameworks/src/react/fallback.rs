//! The declarations that replace `@types/react` where it is not installed. They give each element more attributes than
//! it has, so they can miss an error but cannot cause one.

use std::sync::{Arc, LazyLock};

use storybook_model::{get_attribute_type, is_global_attribute, list_attribute_names};
use storybook_typescript::SourceFile;

const PATH: &str = "/node_modules/@types/react/fallback.d.ts";

/// The prefixes of `…HTMLAttributes`, each with its tag if that is not the prefix in lowercase.
const ATTRIBUTE_INTERFACES: &str = "Anchor:a Area Audio Blockquote Button Canvas Col Details Dialog Fieldset Form Iframe Img \
    Input Label Li Link Media:video Menu Meter Object Ol Optgroup Option Output Progress Select Source Table Td Textarea Th \
    Time Video";
const OTHER_TAGS: &str = "abbr address article aside b caption code dd div dl dt em figcaption figure footer h1 h2 h3 h4 h5 \
    h6 header hr i kbd legend main mark nav p picture pre section small span strong summary svg tbody tfoot thead tr ul";
/// The prefixes of `…EventHandler`, each with the suffixes of its `on…` attributes.
const EVENTS: [(&str, &str); 13] = [
    ("Mouse", "Click ContextMenu DoubleClick MouseDown MouseEnter MouseLeave MouseMove MouseOut MouseOver MouseUp"),
    ("Keyboard", "KeyDown KeyPress KeyUp"),
    ("Focus", "Blur Focus"),
    ("Change", "Change"),
    ("Form", "Input Invalid Reset Submit"),
    ("Pointer", "PointerCancel PointerDown PointerEnter PointerLeave PointerMove PointerUp"),
    ("Touch", "TouchCancel TouchEnd TouchMove TouchStart"),
    ("Drag", "Drag DragEnd DragEnter DragLeave DragOver DragStart Drop"),
    ("Clipboard", "Copy Cut Paste"),
    ("Animation", "AnimationEnd AnimationIteration AnimationStart"),
    ("Transition", "TransitionEnd"),
    ("UI", "Scroll Wheel"),
    ("React", "Error Load Select Toggle"),
];
const ARIA_ATTRIBUTES: &str = "busy checked controls current describedby disabled expanded haspopup hidden invalid label \
    labelledby live modal orientation pressed readonly required selected";

fn format_attribute(tag: &str, name: &str) -> String {
    let r#type = match (name, get_attribute_type(tag, name)) {
        (_, Some(values)) if values.contains(' ') => format!("\"{}\"", values.replace(' ', "\" | \"")),
        (_, Some(primitive)) => primitive.to_owned(),
        ("children", None) => "ReactNode".into(),
        ("style", None) => "CSSProperties".into(),
        // This name is not declared, so the type is unresolved.
        (_, None) => "AttributeValue".into(),
    };
    format!("\"{name}\"?: {type};")
}

fn format_interface(name: &str, base: &str, members: impl Iterator<Item = String>) -> String {
    format!("interface {name} extends {base} {{ {} }}\n", members.collect::<String>())
}

fn generate_element_types() -> String {
    let (global_names, specific_names): (Vec<_>, Vec<_>) =
        list_attribute_names().partition(|name| is_global_attribute(name));
    let aria = ARIA_ATTRIBUTES.split(' ').map(|name| format_attribute("", &format!("aria-{name}")));
    let handlers = EVENTS
        .iter()
        .flat_map(|(kind, names)| names.split(' ').map(move |name| format!("on{name}?: {kind}EventHandler<T>;")));
    let mut text = format_interface("AriaAttributes", "Attributes", aria);
    text += &format_interface(
        "HTMLAttributes<T>",
        "AriaAttributes",
        global_names.iter().map(|name| format_attribute("", name)).chain(handlers),
    );
    text += &format_interface(
        "AllHTMLAttributes<T>",
        "HTMLAttributes<T>",
        specific_names.iter().map(|name| format_attribute("", name)),
    );
    for (kind, _) in EVENTS {
        text += &format!("type {kind}EventHandler<T = Element> = (event: {kind}Event<T>) => void;\n");
    }
    let mut elements: String =
        OTHER_TAGS.split(' ').map(|tag| format!("{tag}: AllHTMLAttributes<\"{tag}\">;")).collect();
    for interface in ATTRIBUTE_INTERFACES.split(' ') {
        let (prefix, tag) = interface.split_once(':').unwrap_or((interface, interface));
        let tag = tag.to_lowercase();
        let members = std::iter::once(format_attribute(&tag, "type"));
        text +=
            &format_interface(&format!("{prefix}HTMLAttributes<T>"), &format!("AllHTMLAttributes<\"{tag}\">"), members);
        elements += &format!("{tag}: {prefix}HTMLAttributes<HTMLElement>;");
    }
    format!(
        "declare namespace React {{ {text} namespace JSX {{ interface IntrinsicElements {{ {elements} [tag: string]: AllHTMLAttributes<HTMLElement> }} }} }}"
    )
}

pub fn get_fallback_file() -> Option<&'static SourceFile> {
    static FILE: LazyLock<Option<SourceFile>> = LazyLock::new(|| {
        SourceFile::parse(PATH.into(), Arc::new(include_str!("fallback.d.ts").to_owned() + &generate_element_types()))
            .ok()
    });
    FILE.as_ref()
}

pub fn is_fallback_file(file: &SourceFile) -> bool {
    file.path == PATH
}
