//! Props extracted from TypeScript types.

use expect_test::expect;

use super::contract_assertions::{assert_component, assert_props};

#[test]
fn interface_inheritance() {
    let code = "
        interface A { a: string } interface B { b?: 1 | 2 } interface C extends A, B { b: 1 }
        export function Widget(props: C) { return <i />; }";
    assert_props(
        code,
        expect![[r#"
        b: 1
          values: 1
        a: string"#]],
    );
}

#[test]
fn interface_merging() {
    let code = "
        interface A { a: string } interface A { b?: number }
        export function Widget(props: A) { return <i />; }";
    assert_props(
        code,
        expect![[r#"
        a: string
        b?: number"#]],
    );
}

#[test]
fn evaluates_intersection() {
    let code = r#"
        export function Widget(props: { a?: "x" | "y" | "z" } & { a: "y" | "z" | "w"; b?: number }) {
          return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        a: "y" | "z"
          values: "y", "z"
        b?: number"#]],
    );
}

#[test]
fn generic_argument_and_default() {
    let code = r#"
        interface Field<V, S = "s" | "m"> { value: V; size?: S }
        export function Widget(props: Field<"x" | "y">) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        value: "x" | "y"
          values: "x", "y"
        size?: "s" | "m"
          values: "s", "m""#]],
    );
}

#[test]
fn generic_component_with_referenced_types() {
    let code = "
        interface Column<Row> { key: keyof Row; header: string }
        export function Widget<Row>(props: { columns: Column<Row>[] }) { return <i />; }";
    assert_props(
        code,
        expect![[r#"
        columns: Column<Row>[]
        type: interface Column<Row> { key: keyof Row; header: string }"#]],
    );
}

#[test]
fn pick_omit_partial_and_required() {
    let code = r#"
        interface A { a?: string; b: string; c: string }
        export function Widget(props: Required<Pick<A, "a">> & Partial<Omit<A, "a" | "c">>) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        a: string
        b?: string"#]],
    );
}

#[test]
fn exclude_extract_non_nullable_and_record() {
    let code = r#"
        type S = "s" | "m" | "l";
        export function Widget(props: { a: Exclude<S, "m">; b: Extract<S, "m" | "l" | "xl">; c: NonNullable<S | null> }
          & Record<"d" | "e", number>) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        a: "s" | "l"
          values: "s", "l"
        b: "m" | "l"
          values: "m", "l"
        c: "s" | "m" | "l" | null
          values: "s", "m", "l"
        d: number
        e: number"#]],
    );
}

#[test]
fn mapped_type_with_key_remapping() {
    let code = r#"
        export function Widget(props: { [K in "open" | "close" as `on${Capitalize<K>}`]?: () => void }) {
          return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        onOpen?: () => void
        onClose?: () => void"#]],
    );
}

#[test]
fn indexed_access() {
    let code = r#"
        interface A { size: "s" | "m" } const TONES = ["calm", "loud"] as const;
        export function Widget(props: { a: A["size"]; b: (typeof TONES)[number] }) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        a: "s" | "m"
          values: "s", "m"
        b: "calm" | "loud"
          values: "calm", "loud""#]],
    );
}

#[test]
fn template_literal_type() {
    let code = r#"export function Widget(props: { at: `${"top" | "end"}-${1 | 2}` }) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        at: "top-1" | "top-2" | "end-1" | "end-2"
          values: "top-1", "top-2", "end-1", "end-2""#]],
    );
}

#[test]
fn conditional_type() {
    let code = r#"
        type Item<T> = T extends (infer U)[] ? U : never;
        export function Widget(props: { a: Item<("x" | "y")[]> }) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        a: "x" | "y"
          values: "x", "y""#]],
    );
}

#[test]
fn keyof_typeof() {
    let code = "
        const BASE = { none: 0 }; const GAPS = { ...BASE, tight: 4 } satisfies object;
        export function Widget(props: { gap: keyof typeof GAPS }) { return <i />; }";
    assert_props(
        code,
        expect![[r#"
        gap: "none" | "tight"
          values: "none", "tight""#]],
    );
}

#[test]
fn enum_members() {
    let code = r#"
        export enum Size { Small = "sm", Large = "lg" }
        export function Widget(props: { size: Size }) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        size: Size.Small | Size.Large
          values: "sm", "lg"
          expressions: Size.Small, Size.Large"#]],
    );
}

#[test]
fn discriminated_union() {
    let code = r#"
        export function Widget(props: { label: string }
          & ({ kind: "link"; href: string } | { kind: "action"; onPress(): void; href?: never })) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        label: string
        kind: "link" | "action"
          values: "link", "action"
        href?: string
        onPress?: () => void
        branch: kind: "link", href: string
        branch: kind: "action", onPress: () => void"#]],
    );
}

#[test]
fn union_with_string_intersection_is_open() {
    let code = r#"export function Widget(props: { color: "red" | (string & {}) }) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        color: "red" | (string & {})
          suggested values: "red""#]],
    );
}

#[test]
fn recursive_type() {
    let code = "
        interface Tree { nodes: Tree[] }
        export function Widget(props: { root: Tree }) { return <i />; }";
    assert_props(
        code,
        expect![[r#"
        root: Tree
        type: interface Tree { nodes: Tree[] }"#]],
    );
}

#[test]
fn enum_in_template_literal_type_expands_to_values() {
    let code = r#"
        enum Size { Small = "sm", Large = "lg" }
        export function Widget(props: { size: `${Size}` }) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        size: "sm" | "lg"
          values: "sm", "lg""#]],
    );
}

#[test]
fn omit_of_union_keeps_common_keys() {
    let code = r#"
        export function Widget(props: Omit<{ c: 1; d: 1; a?: 1 } | { c: 1; d: 1; b?: 1 }, "d">) {
          return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        c: 1
          values: 1"#]],
    );
}

#[test]
fn boolean_and_string_literals_with_same_text() {
    let code = r#"export function Widget(props: { current?: boolean | "true" | "false" | "page" }) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        current?: boolean | "true" | "false" | "page"
          values: true, false, "true", "false", "page""#]],
    );
}

#[test]
fn nullable_union() {
    let code = r#"export function Widget(props: { value: "a" | "b" | null }) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        value: "a" | "b" | null
          values: "a", "b""#]],
    );
}

#[test]
fn required_element_attribute() {
    let code = r#"
        import type { ComponentProps } from "react";
        export function Widget(props: Required<Pick<ComponentProps<"img">, "alt">>) { return <i />; }"#;
    assert_props(code, expect!["alt: string"]);
}

#[test]
fn unresolved_base_type_is_open() {
    let code =
        r#"import type { Base } from "not-installed"; export const Open = (props: Base & { a?: "x" }) => <i />;"#;
    assert_component(
        &[("src/Widget.tsx", code)],
        "Open",
        expect![[r#"
        a?: "x"
          values: "x"
        completeness: Open"#]],
    );
}
