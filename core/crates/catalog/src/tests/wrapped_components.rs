//! A wrapper that cannot be resolved may add props, so the prop list is open. Declared props keep their types.

use storybook_model::PropCompleteness;

use super::{list_options, load_component};

#[track_caller]
fn assert_completeness(expected: PropCompleteness, cases: &[&str]) {
    for code in cases {
        let module = format!("interface Props {{ tone?: 'calm' | 'loud' }}\n{code}");
        let files = [("package.json", r#"{ "name": "@acme/ui", "exports": "./index.tsx" }"#), ("index.tsx", &module)];
        let component = load_component(&files, "", "Box");
        assert_eq!(component.prop_completeness, expected, "{code}");
        assert_eq!(list_options(&component, "tone"), ["calm", "loud"], "{code}");
        assert!(component.find_prop("tone").unwrap().get_closed_type().is_some(), "{code}");
    }
}

#[test]
fn unresolved_wrapper_is_open() {
    assert_completeness(
        PropCompleteness::Open,
        &[
            "import { factory } from 'kit';
             export const Box = factory<HTMLDivElement, Props>((props: Props) => <div />);",
            "const factory = (render) => render;
             export const Box = factory<HTMLDivElement, Props>((props: Props) => <div />);",
            "import { forwardRef } from 'kit';
             export const Box = forwardRef<HTMLDivElement, Props>((props: Props) => <div />);",
            "import { forwardRef } from 'kit'; export const Box = forwardRef<Props, 'div'>((props: Props) => <div />);",
            "import * as kit from 'kit'; export const Box = kit.memo((props: Props) => <div />);",
            "import { BaseComponent } from 'kit'; export class Box extends BaseComponent<Props> {}",
        ],
    );
}

#[test]
fn react_or_mobx_wrapper_is_closed() {
    assert_completeness(
        PropCompleteness::Closed,
        &[
            "import React from 'react';
             export const Box = React.forwardRef<HTMLDivElement, Props>((props: Props) => <div />);",
            "import { forwardRef } from 'react';
             const enhance = <Own,>(Inner: unknown) => forwardRef<HTMLElement, Own & Props>((props, ref) => <div />);
             export const Box = enhance<{ gap?: number }>(({ field }) => <div />);",
            "import type { CSSVarFunction } from '@vanilla-extract/private';
             type Values<T> = { [Key in keyof T]: T[Key] extends CSSVarFunction ? string : T[Key] };
             export const Box = (props: { tone?: keyof Values<{ tones: { calm: string; loud: string } }>['tones'] }) => <div />;",
            "import { observer } from 'mobx-react-lite'; export const Box = observer((props: Props) => <div />);",
            "import { Component } from 'react'; export class Box extends Component<Props> {}",
        ],
    );
}
