//! Props of each way to declare a React component.

use expect_test::expect;

use super::contract_assertions::{assert_component, assert_props};

#[test]
fn forward_ref() {
    let code = r#"
        import { forwardRef, type ButtonHTMLAttributes } from "react";
        interface P extends ButtonHTMLAttributes<HTMLButtonElement> { tone?: "a" | "b" }
        export const Widget = forwardRef<HTMLButtonElement, P>(({ tone = "a" }, ref) => <button ref={ref} />);"#;
    assert_props(
        code,
        expect![[r#"
        tone?: "a" | "b" = "a"
          values: "a", "b"
        element: <button>"#]],
    );
}

#[test]
fn memo_around_forward_ref() {
    let code = r#"
        import * as React from "react";
        export const Widget = React.memo(React.forwardRef(function Widget({ n = 2 }: { n?: number }, ref) {
          return <i />; }));"#;
    assert_props(code, expect!["n?: number = 2"]);
}

#[test]
fn function_component_with_children() {
    let code = r#"
        import type { FC, PropsWithChildren } from "react";
        export const Widget: FC<PropsWithChildren<{ a: string }>> = () => <i />;"#;
    assert_props(
        code,
        expect![[r#"
        a: string
        children?: ReactNode"#]],
    );
}

#[test]
fn class_component() {
    let code = r#"
        import { Component } from "react";
        export class Widget extends Component<{ a: string; n: number }> { static defaultProps = { n: 1 };
          render() { return <i />; } }"#;
    assert_props(
        code,
        expect![[r#"
        a: string
        n?: number = 1"#]],
    );
}

#[test]
fn polymorphic_as_prop() {
    let code = r#"
        import type { ComponentPropsWithoutRef, ElementType } from "react";
        type Own<E> = { as?: E; gap?: 1 | 2 };
        export function Widget<E extends ElementType = "a">(
          props: Own<E> & Omit<ComponentPropsWithoutRef<E>, keyof Own<E>>) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        as?: E
        gap?: 1 | 2
          values: 1, 2
        element: <a>"#]],
    );
}

#[test]
fn component_props_of_typeof() {
    let code = r#"
        import type { ComponentProps } from "react"; const Y = (p: { a: "x" | "y"; b: string }) => <i />;
        export function Widget(props: Omit<ComponentProps<typeof Y>, "b">) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        a: "x" | "y"
          values: "x", "y""#]],
    );
}

#[test]
fn reads_jsdoc_tags() {
    let code = "
        /** Shows a thing.
         * @deprecated Use Y. */
        export function Widget(props: {
        /** How many.
         * @default 3 */
        n?: number;
        /** @deprecated Use n. */
        count?: number }) { return <i />; }";
    assert_props(
        code,
        expect![[r#"
        n?: number = 3
          description: How many.
        count?: number
          deprecated: Use n.
        description: Shows a thing.
        deprecated: Use Y."#]],
    );
}

#[test]
fn destructuring_defaults_in_body_and_with_alias() {
    let code = r#"
        export function Widget(props: { a?: string; b?: boolean }) {
          const { a: text = "hi", b = true } = props; return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        a?: string = "hi"
        b?: boolean = true"#]],
    );
}

#[test]
fn prop_types_and_default_props() {
    let code = r#"
        import PropTypes from "prop-types";
        export function Legacy(props) { return <i />; }
        Legacy.propTypes = {
        /** The mood. */
        tone: PropTypes.oneOf(["calm", "loud"]), label: PropTypes.string.isRequired };
        Legacy.defaultProps = { tone: "calm" };"#;
    assert_component(
        &[("src/Widget.jsx", code)],
        "Legacy",
        expect![[r#"
        tone?: "calm" | "loud" = "calm"
          values: "calm", "loud"
          description: The mood.
        label: string
        completeness: Documented"#]],
    );
}

#[test]
fn assigned_part_has_separate_props() {
    let code = "
        const Trigger = (props: { value: string }) => <i />;
        export const Tabs = Object.assign((props: { initial?: string }) => <i />, { Trigger });";
    assert_component(
        &[("src/Widget.tsx", code)],
        "Tabs",
        expect![[r#"
        initial?: string
        part: Tabs.Trigger"#]],
    );
    assert_component(&[("src/Widget.tsx", code)], "Tabs.Trigger", expect!["value: string"]);
}

#[test]
fn prefixed_part_has_separate_props() {
    let code = "
        export const Dialog = (props: { open: boolean }) => <i />;
        export const DialogFooter = (props: { sticky?: boolean }) => <i />;";
    assert_component(
        &[("src/Widget.tsx", code)],
        "Dialog",
        expect![[r#"
        open: boolean
        part: DialogFooter"#]],
    );
    assert_component(&[("src/Widget.tsx", code)], "DialogFooter", expect!["sticky?: boolean"]);
}
