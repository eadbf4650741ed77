//! Props that come from variant libraries and headless libraries.

use expect_test::expect;

use super::contract_assertions::{assert_component, assert_props};

#[test]
fn radix_props() {
    let files = [
        (
            "src/Widget.tsx",
            r#"
            import type { ComponentProps } from "react"; import * as Switch from "@radix-ui/react-switch";
            export function Widget(props: ComponentProps<typeof Switch.Root>) { return <i />; }"#,
        ),
        (
            "node_modules/@radix-ui/react-switch/package.json",
            r#"{ "name": "@radix-ui/react-switch", "types": "index.d.ts" }"#,
        ),
        (
            "node_modules/@radix-ui/react-switch/index.d.ts",
            r#"
            import * as React from "react";
            type Primitives = { [E in "a" | "button"]:
              React.ForwardRefExoticComponent<React.ComponentPropsWithRef<E> & { asChild?: boolean }> };
            declare const Primitive: Primitives;
            type ButtonProps = React.ComponentPropsWithoutRef<typeof Primitive.button>;
            interface SwitchProps extends ButtonProps {
            /** Whether it is on. */
            checked?: boolean }
            declare const Switch: React.ForwardRefExoticComponent<SwitchProps & React.RefAttributes<HTMLButtonElement>>;
            export { Switch as Root };"#,
        ),
    ];
    assert_component(
        &files,
        "Widget",
        expect![[r#"
        checked?: boolean
          description: Whether it is on.
        asChild?: boolean
        element: <button>"#]],
    );
}

#[test]
fn ark_props() {
    let files = [
        (
            "src/Widget.tsx",
            r#"
            import { Menu } from "@ark-ui/react/menu";
            export function Widget(props: Menu.RootProps) { return <i />; }"#,
        ),
        (
            "node_modules/@ark-ui/react/package.json",
            r#"{ "name": "@ark-ui/react", "exports": { "./*": { "import": { "types": "./dist/*/index.d.ts" } } } }"#,
        ),
        ("node_modules/@ark-ui/react/dist/menu/index.d.ts", r#"export * as Menu from "./menu.js";"#),
        (
            "node_modules/@ark-ui/react/dist/menu/menu.d.ts",
            r#"
            type Optional<T, K extends keyof T> = Pick<Partial<T>, K> & Omit<T, K>;
            interface MenuRootProps extends Optional<{ dir?: "ltr" | "rtl"; open: boolean }, "open"> {}
            export type { MenuRootProps as RootProps };"#,
        ),
    ];
    assert_component(
        &files,
        "Widget",
        expect![[r#"
        open?: boolean
        dir?: "ltr" | "rtl"
          values: "ltr", "rtl""#]],
    );
}

#[test]
fn cva_variants() {
    let code = r#"
        import { cva, type VariantProps } from "class-variance-authority";
        const recipe = cva("x", { variants: { tone: { calm: "a", loud: "b" }, wide: { true: "c" } },
          defaultVariants: { tone: "calm" } });
        export function Widget(props: VariantProps<typeof recipe>) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        tone?: "calm" | "loud" = "calm"
          values: "calm", "loud"
        wide?: boolean"#]],
    );
}

#[test]
fn extended_tailwind_variants() {
    let code = r#"
        import { tv, type VariantProps } from "tailwind-variants";
        const base = tv({ variants: { tone: { calm: "a", loud: "b" }, wide: { true: "c" } },
          defaultVariants: { tone: "calm" } });
        const recipe = tv({ extend: base, variants: { size: { s: "", m: "" } } });
        export function Widget(props: VariantProps<typeof recipe>) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        tone?: "calm" | "loud" = "calm"
          values: "calm", "loud"
        wide?: boolean
        size?: "s" | "m"
          values: "s", "m""#]],
    );
}

#[test]
fn panda_recipe() {
    let code = r#"
        import { cva, type RecipeVariantProps } from "../styled-system/css";
        const recipe = cva({ variants: { tone: { calm: "a", loud: "b" }, wide: { true: "c" } },
          defaultVariants: { tone: "calm" } });
        export function Widget(props: RecipeVariantProps<typeof recipe>) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        tone?: "calm" | "loud" = "calm"
          values: "calm", "loud"
        wide?: boolean"#]],
    );
}

#[test]
fn cva_with_numeric_keys() {
    let code = r#"
        import { cva, type VariantProps } from "class-variance-authority";
        const recipe = cva("x", { variants: { columns: { 1: "a", 2: "b" } } });
        export function Widget(props: VariantProps<typeof recipe>) { return <i />; }"#;
    assert_props(
        code,
        expect![[r#"
        columns?: 1 | "1" | 2 | "2"
          values: 1, "1", 2, "2""#]],
    );
}
