//! TypeScript's semantics, and what remains known of a contract when a relation is undecided.

use storybook_model::{Component, PropCompleteness, PropGroupKind};

use super::{list_options, load_component};

fn load_widget(code: &str) -> Component {
    let module =
        format!("import type * as React from 'react'; import type {{ Missing }} from 'not-installed';\n{code}");
    load_component(
        &[("package.json", r#"{ "name": "kit", "types": "index.d.ts" }"#), ("index.d.ts", &module)],
        "",
        "Widget",
    )
}

fn load_with_props(declarations: &str, props: &str) -> Component {
    load_widget(&format!("{declarations}\nexport declare const Widget: React.FC<{props}>;"))
}

#[test]
fn evaluates_closed_unions() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            "type V<S> = S extends { all: readonly (infer T)[]; first?: infer T } ? T : never;",
            "V<{ all: readonly ['a', 'b']; first: 'a' }>",
            &["a", "b"],
        ),
        (
            "type V<F> = F extends { x(a: infer T): void; y(a: infer T): void } ? T : never;",
            "V<{ x(a: 'a' | 'b'): void; y(a: 'b' | 'c'): void }>",
            &["b"],
        ),
        (
            "type I<U> = (U extends any ? (u: U) => void : never) extends (u: infer I) => void ? I : never;",
            "keyof I<{ a: 1 } | { b: 1 }>",
            &["a", "b"],
        ),
        ("type V<T> = [T] extends [string] ? 'all' : 'some';", "V<'a' | 1>", &["some"]),
        ("type V<T> = T extends string ? 'text' : 'other';", "V<'a' | 1> | V<never>", &["text", "other"]),
        ("type V<T> = T extends string ? 'text' : 'other';", "V<any>", &["text", "other"]),
        ("", "{ a: undefined } extends { a?: boolean } ? 'yes' : 'no'", &["yes"]),
        ("", "{ a?: boolean } extends { a: boolean | undefined } ? 'yes' : 'no'", &["no"]),
        ("", "{ b: 1 } extends { a?: 1 } ? 'yes' : 'no'", &["no"]),
        ("interface I { a: 1 }", "I extends Record<string, unknown> ? 'yes' : 'no'", &["no"]),
        ("", "{ a: 1 } extends Record<string, unknown> ? 'yes' : 'no'", &["yes"]),
        ("", "((a: 'x') => void) extends (a: string) => void ? 'yes' : 'no'", &["no"]),
        ("", "React.ReactElement extends string ? 'yes' : 'no'", &["no"]),
        ("declare function f(a: 1): 'first'; declare function f(a: 2): 'last';", "ReturnType<typeof f>", &["last"]),
        ("type Tail<T> = T extends [unknown, ...infer R] ? R : never;", "Tail<['a', 'b', 'c']>[number]", &["b", "c"]),
        ("type Words<S> = S extends `${infer A} ${infer B}` ? A | Words<B> : S;", "Words<'a b c'>", &["a", "b", "c"]),
        (
            "declare class C { static sizes: readonly ['s', 'm'] } declare class D extends C {}",
            "(typeof D.sizes)[number]",
            &["s", "m"],
        ),
        (
            "declare namespace N { interface M { a: 1 } } declare namespace N { interface M { b: 1 } }",
            "keyof N.M",
            &["a", "b"],
        ),
        ("", "(({ kind: 'a' } | { kind: 'b' }) & { kind: 'a' | 'c' })['kind']", &["a"]),
        ("declare class C { get size(): 's' | 'm'; set size(value: string) }", "C['size']", &["s", "m"]),
        ("declare const sizes: Set<'s' | 'm'>;", "typeof sizes extends Set<infer S> ? S : never", &["s", "m"]),
    ];
    for (declarations, r#type, expected) in cases {
        let component = load_with_props(declarations, &format!("{{ value: {type} }}"));
        assert_eq!(list_options(&component, "value"), *expected, "{type}");
        assert!(component.find_prop("value").unwrap().get_closed_type().is_some(), "{type}");
    }
}

#[test]
fn undecided_condition_suggests_both_branches() {
    let component = load_with_props("", "{ value: Missing extends string ? 'a' : 'b' }");
    assert_eq!(list_options(&component, "value"), ["a", "b"]);
    let prop_type = component.find_prop("value").unwrap().r#type.as_ref().unwrap();
    assert!(!prop_type.closed && !prop_type.exhaustive);
}

#[test]
fn undecided_props_are_kept_and_open() {
    for props in
        ["Missing extends string ? { both: 1; one: 1 } : { both: 1 }", "{ both: 1 } & Omit<{ one: 1 }, keyof Missing>"]
    {
        let component = load_with_props("", props);
        assert_eq!(component.prop_completeness, PropCompleteness::Open, "{props}");
        assert!(component.find_prop("both").unwrap().is_required(), "{props}");
        let uncertain = component.find_prop("one").unwrap();
        assert!(!uncertain.is_required() && uncertain.get_closed_type().is_none(), "{props}");
    }
}

#[test]
fn only_declared_default_props_make_a_prop_optional() {
    let is_required = |statics: &str| {
        let code = format!("export declare class Widget extends React.Component<{{ size: number }}> {{ {statics} }}");
        load_widget(&code).find_prop("size").unwrap().is_required()
    };
    assert!(!is_required("static defaultProps: { size: number }"));
    assert!(is_required("static defaultProps?: { size: number }"));
    assert!(is_required(""));
}

#[test]
fn overload_that_requires_a_component_does_not_open_the_contract() {
    let component = load_widget(
        "export declare const Widget: {
           <C extends React.ElementType>(props: { component: C; gap?: number } & React.ComponentProps<C>): React.ReactNode;
           (props: { gap?: number }): React.ReactNode };",
    );
    assert_eq!(component.prop_completeness, PropCompleteness::Closed);
    assert!(!component.find_prop("component").unwrap().is_required());
}

#[test]
fn props_of_a_type_parameter_are_open() {
    let component = load_widget("export declare function Widget<P>(props: P & { gap?: number }): React.ReactNode;");
    assert_eq!(component.prop_completeness, PropCompleteness::Open);
}

#[test]
fn only_style_declarations_are_grouped() {
    let declare = |name: &str, prefix: &str| {
        format!(
            "interface {name} {{ {} }}",
            (0..130).map(|index| format!("{prefix}{index}?: string;")).collect::<String>()
        )
    };
    let component = load_with_props(&(declare("Styles", "margin") + &declare("Events", "onGrid")), "Styles & Events");
    assert_eq!(component.props.len(), 130);
    let [group] = &component.prop_groups[..] else { panic!("expected one group") };
    assert_eq!((group.name.as_str(), group.kind, group.prop_names.len()), ("Styles", PropGroupKind::Style, 130));
}

#[test]
fn computed_types_are_printed_as_their_results() {
    let declarations =
        "interface Row { id: string } interface Handlers { select(row: Row): void } type Many<T> = T | T[];
        interface Nullable<A, B> { value: A | B | null }";
    for (r#type, expected) in [
        ("Parameters<Handlers['select']>[0]", "Row"),
        ("Handlers['select']", "(row: Row) => void"),
        ("import('react').ReactNode", "ReactNode"),
        ("NonNullable<Many<Row> | undefined>", "Many<Row>"),
        ("Extract<Row | string, object>[]", "Row[]"),
        ("Nullable<Row | null, never>['value']", "Row | null"),
    ] {
        let component = load_with_props(declarations, &format!("{{ value: {type} }}"));
        assert_eq!(component.find_prop("value").unwrap().r#type.as_ref().unwrap().text, expected);
    }
}

#[test]
fn application_augments_an_installed_interface() {
    let files = [
        ("package.json", "{}"),
        ("src/theme.ts", "import 'kit'; declare module 'kit' { interface Tones { brand: true } }"),
        ("src/other.ts", "import 'other'; declare module 'other' { interface Tones { unrelated: true } }"),
        ("node_modules/kit/package.json", r#"{ "name": "kit", "types": "index.d.ts" }"#),
        ("node_modules/kit/index.d.ts", "export * from './chip';"),
        (
            "node_modules/kit/chip.d.ts",
            "export interface Tones { calm: true } export declare const Chip: (props: { tone: keyof Tones }) => null;",
        ),
    ];
    assert_eq!(list_options(&load_component(&files, "node_modules/kit", "Chip"), "tone"), ["calm", "brand"]);
}

#[test]
fn prop_types_are_composed_with_omit() {
    let module = "import PropTypes from 'prop-types'; import omit from 'lodash/omit';
        const settings = { scale: 'wide' };
        const Base = () => <input />;
        Base.propTypes = { scale: PropTypes.oneOf(['narrow', 'wide']), internalKey: PropTypes.string };
        export const Field = (props) => <Base {...props} />;
        Field.propTypes = { ...omit(Base.propTypes, ['internalKey']) };
        Field.defaultProps = { scale: settings.scale };";
    let files = [("package.json", r#"{ "name": "kit", "exports": "./index.jsx" }"#), ("index.jsx", module)];
    let component = load_component(&files, "", "Field");
    assert_eq!(list_options(&component, "scale"), ["narrow", "wide"]);
    assert_eq!(component.find_prop("scale").unwrap().default.as_deref(), Some("\"wide\""));
    assert!(component.find_prop("internalKey").is_none());
}

#[test]
fn keys_of_a_type_parameter_are_not_listed() {
    let component = load_widget(
        "export declare function Widget<Row, Id = string>(props: { sort?: keyof Row; by?: keyof Id }): null;",
    );
    for (name, text) in [("sort", "keyof Row"), ("by", "keyof Id")] {
        let prop_type = component.find_prop(name).unwrap().r#type.as_ref().unwrap();
        assert_eq!((prop_type.text.as_str(), prop_type.literals.len()), (text, 0));
    }
}

#[test]
fn reads_the_global_jsx_namespace_of_react_18() {
    let react = "export = React;
        declare namespace React {
          type ComponentProps<Tag extends keyof JSX.IntrinsicElements> = JSX.IntrinsicElements[Tag];
          namespace JSX { interface IntrinsicElements extends GlobalElements {} }
        }
        interface GlobalElements extends JSX.IntrinsicElements {}
        declare global { namespace JSX { interface IntrinsicElements { div: { dir?: 'ltr' | 'rtl' } } } }";
    let files = [
        ("package.json", r#"{ "name": "kit", "exports": "./index.tsx" }"#),
        ("index.tsx", "export const Box = (props: React.ComponentProps<'div'>) => <div />;"),
        ("node_modules/@types/react/package.json", r#"{ "name": "@types/react", "types": "index.d.ts" }"#),
        ("node_modules/@types/react/index.d.ts", react),
    ];
    let component = load_component(&files, "", "Box");
    assert_eq!(component.prop_completeness, PropCompleteness::Closed);
    assert_eq!(list_options(&component, "dir"), ["ltr", "rtl"]);
}

#[test]
fn augmentations_are_found_through_effect_imports() {
    let files = [
        ("package.json", "{}"),
        ("src/build/theme.ts", "import type {} from 'theme';"),
        ("node_modules/theme/package.json", r#"{ "name": "theme", "types": "index.d.ts" }"#),
        ("node_modules/theme/index.d.ts", "export * from './tones';"),
        ("node_modules/theme/tones.d.ts", "export {}; declare module 'kit' { interface Tones { brand: true } }"),
        ("node_modules/kit/package.json", r#"{ "name": "kit", "types": "index.d.ts" }"#),
        ("node_modules/kit/extra.d.ts", "export {}; declare module './index' { interface Tones { extra: true } }"),
        (
            "node_modules/kit/index.d.ts",
            "import './extra';\nexport interface Tones { calm: true } export declare const Chip: (props: { tone: keyof Tones }) => null;",
        ),
    ];
    assert_eq!(list_options(&load_component(&files, "node_modules/kit", "Chip"), "tone"), ["calm", "extra", "brand"]);
}

#[test]
fn values_that_the_compiler_widens_or_selects_are_not_closed() {
    for (declarations, r#type) in [
        ("declare function define<T>(config: T): T; const config = define({ mode: 'a' });", "typeof config.mode"),
        ("const config = Object.assign({}, { mode: 'a' });", "typeof config.mode"),
        (
            "declare function f(o: { kind: 1 }): 'a'; declare function f(o: { kind: 2 }): 'b'; const mode = f({ kind: 2 });",
            "typeof mode",
        ),
        ("class Secret { private key = 1 }", "{} extends Secret ? 'a' : 'b'"),
        ("", "(() => boolean) extends (value: any) => value is string ? 'a' : 'b'"),
    ] {
        let component = load_with_props(declarations, &format!("{{ value: {type} }}"));
        assert!(component.find_prop("value").unwrap().get_closed_type().is_none(), "{type}");
    }
}

#[test]
fn parsed_javascript_does_not_replace_its_declaration_file() {
    let files = [
        ("node_modules/kit/package.json", r#"{ "name": "kit", "types": "index.d.mts" }"#),
        (
            "node_modules/kit/index.d.mts",
            "import type { Tone } from './tone.mjs'; export declare const Chip: (props: { tone: Tone }) => null;",
        ),
        ("node_modules/kit/tone.d.mts", "export type Tone = 'calm' | 'loud';"),
        ("node_modules/kit/tone.mjs", "export {};"),
    ];
    let component = super::query_catalog(&files, "node_modules/kit", async |catalog| {
        let project = catalog.readers.iter().find_map(|reader| reader.project()).unwrap();
        project.parse_source("/project/node_modules/kit/tone.mjs").await.unwrap();
        catalog.load_component("Chip").await.unwrap().get_component().clone()
    });
    assert_eq!(list_options(&component, "tone"), ["calm", "loud"]);
}
