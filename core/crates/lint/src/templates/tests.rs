use std::sync::Arc;

use serde_json::json;
use storybook_frameworks::{React, Selector};
use storybook_model::Component;

use crate::diagnostic::apply_edits;
use crate::{ComponentIndex, FileContext, IndexedComponent, Language, Linter};

fn build_component(framework: &str) -> Component {
    let build_prop = |name: &str, text: &str, values: serde_json::Value| {
        let literals: Vec<_> = values.as_array().unwrap().iter().map(|value| json!({ "value": value })).collect();
        let prop_type =
            json!({ "text": text, "origin": "source", "closed": !literals.is_empty(), "literals": literals });
        json!({ "name": name, "origin": "source", "type": prop_type })
    };
    let props = json!([
        build_prop("iconSize", "Size", json!(["sm", "md"])),
        build_prop("level", "Level", json!([1, 2])),
        build_prop("loading", "boolean", json!([true, false])),
        { "name": "caption", "origin": "source", "bindable": false },
        { "name": "modelValue", "origin": "source" },
        { "name": "dismiss", "origin": "source", "kind": "event" },
        { "name": "footer", "origin": "source", "kind": "slot" },
    ]);
    serde_json::from_value(json!({ "framework": framework, "contract": "closed", "props": props })).unwrap()
}

fn create_linter(framework: &str) -> Linter {
    let mut index = ComponentIndex::default();
    let (tags, heading_tag) = match framework {
        "angular" => (vec!["ui-button, button[uiButton]:not([plain])"], "[uiTitle]"),
        "web-components" => (vec!["ui-button"], "ui-title"),
        _ => (vec!["UiButton", "Button"], "UiTitle"),
    };
    let title = json!({ "name": "uiTitle", "origin": "source", "required": true, "type": { "text": "string" } });
    let heading = Component { props: vec![serde_json::from_value(title).unwrap()], ..build_component(framework) };
    for (tag, component) in tags.iter().map(|tag| (*tag, build_component(framework))).chain([(heading_tag, heading)]) {
        index.components.insert(tag.to_owned(), vec![IndexedComponent { component, specifier: None }]);
        index.selectors.extend((framework == "angular").then(|| (Selector::parse_list(tag), tag.to_owned())));
    }
    let (index, packages) = (Arc::new(index), vec!["@acme/ui".into()]);
    Linter { framework: &React, index, pending_components: Vec::new(), packages, matcher: None }
}

/// Each case is code, and the number of checked elements, each diagnostic with its first fix, and each unchecked reason.
#[track_caller]
fn assert_results(framework: &str, filename: &str, prefix: &str, cases: &[(&str, &str)]) {
    let linter = create_linter(framework);
    let format_result = |case: &str| {
        let code = format!("{prefix}{case}");
        let analysis = crate::testing::analyze_through_json(&code, Language::from_filename(filename));
        let report = linter.lint_file(&code, &analysis, &FileContext::default());
        let diagnostics = report.diagnostics.iter().map(|diagnostic| {
            let fixed = diagnostic.fixes.first().map(|fix| apply_edits(&code, fix.edits()).unwrap().code);
            let fixed = fixed.map(|code| format!(" {}", &code[prefix.len()..])).unwrap_or_default();
            format!("; {} {}{fixed}", diagnostic.severity.as_str(), diagnostic.rule.name())
        });
        let unchecked = report.unchecked.iter().map(|unchecked| format!("; {:?}", unchecked.reason));
        format!("{}{}", report.element_count, diagnostics.chain(unchecked).collect::<String>())
    };
    let results = cases.iter().map(|(code, expected)| (code, expected, format_result(code)));
    let failures: Vec<_> = results.filter(|(_, expected, actual)| **expected != actual).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn checks_vue() {
    let script =
        "<script setup>import { UiButton as MyButton } from '@acme/ui'; import Button from './Button.vue'</script>";
    assert_results(
        "vue",
        "Page.vue",
        script,
        &[
            (
                r#"<my-button icon-size="sm" :level="a ? 1 : 2" loading v-model.trim="b" @click.stop="c" v-if="d" />"#,
                "1",
            ),
            (
                r#"<MyButton loading="" class="a" tabindex="0" data-b :key="c" /><Button level="x" />"#,
                "1; ForeignImport",
            ),
            (r#"<ui-button icon-size="xl" />"#, r#"1; error invalid_value <ui-button icon-size="sm" />"#),
            (r#"<UiButton :icon-size="'xl'" />"#, r#"1; error invalid_value <UiButton icon-size="sm" />"#),
            (r#"<UiButton level="2" />"#, r#"1; error invalid_value <UiButton :level="2" />"#),
            (r#"<UiButton loading="false" />"#, r#"1; error invalid_value <UiButton :loading="false" />"#),
            (r#"<UiButton :icon-szie="a" />"#, r#"1; warning unknown_prop <UiButton :icon-size="a" />"#),
            (r#"<UiButton @dismis="a" />"#, r#"1; warning unknown_prop <UiButton @dismiss="a" />"#),
            (
                "<UiButton><template #foter /></UiButton>",
                "1; warning unknown_prop <UiButton><template #footer /></UiButton>",
            ),
            (r#"<UiButton other="a" :level="b" />"#, "1; DynamicValue; UndeclaredName"),
            ("<UiTitle />", r#"1; error missing_required_prop <UiTitle uiTitle="" />"#),
            (r#"<UiTitle v-bind="a" /><UiTitle :[b]="c" /><UiTitle :ui-title />"#, "3; Spread; Spread"),
            (
                r#"<p v-pre><UiTitle /></p><!-- <UiTitle /> --><Transition /><component :is="MyButton" />"#,
                "0; IndirectUse",
            ),
            ("<template lang=\"pug\">UiTitle</template>", "0; Template"),
            ("<UiButton level=\"1>", "0; Template"),
        ],
    );
    let options = "<script>import { UiTitle } from '@acme/ui'; export default { components: { Heading: UiTitle, UiButton: lazy() } }</script>";
    assert_results("vue", "Page.vue", options, &[(r#"<heading ui-title="a" /><UiButton level="x" />"#, "1")]);
    assert_results("react", "Page.vue", "", &[(r#"<UiButton level="x" /><button />"#, "0; OtherFramework")]);
}

#[test]
fn checks_svelte_and_astro() {
    assert_results(
        "svelte",
        "Page.svelte",
        "<script>import { UiButton, UiTitle } from '@acme/ui'</script>",
        &[
            (
                "{#if a < 1}<UiButton level={1} bind:modelValue on:dismiss|once --gap='1px' {@attach b} bind:this={c} />{/if}",
                "1",
            ),
            ("<UiButton level={3} />", "1; error invalid_value <UiButton level={1} />"),
            ("<UiButton other />", "1; error unknown_prop"),
            ("<UiButton bind:caption />", "1; error unknown_prop"),
            (r#"<UiButton iconSize="s{a}" {level} />"#, "1; DynamicValue; DynamicValue"),
            ("<UiTitle>{#snippet uiTitle()}a{/snippet}</UiTitle><UiTitle {...b} />", "2; Spread"),
            ("{#each a as Button}<Button other />{/each}", "0"),
        ],
    );
    assert_results(
        "react",
        "Page.astro",
        "---\nimport { UiButton } from '@acme/ui'\n---\n",
        &[(
            "{a.map(b => <UiButton client:load level={3} />)}",
            "1; error invalid_value {a.map(b => <UiButton client:load level={1} />)}",
        )],
    );
}

#[test]
fn checks_angular() {
    assert_results(
        "angular",
        "page.html",
        "",
        &[
            (
                r#"@if (a <b) { <ui-button *ngFor="c" #d level="1" loading="false" [attr.level]="9" [(modelValue)]="e" /> }"#,
                "1",
            ),
            (r#"<ui-button [iconSize]="'xl' | size" iconSize="{{ a }}" />"#, "1; DynamicValue; DynamicValue"),
            (
                r#"<button uiButton uiTitle="a" [level]="3">"#,
                r#"1; error invalid_value <button uiButton uiTitle="a" [level]="1">"#,
            ),
            (r#"<ui-button [routerLink]="a" (dismiss)="b()" />"#, "1; UndeclaredName"),
            (r#"<ui-button icon-size="sm" />"#, r#"1; warning unknown_prop <ui-button iconSize="sm" />"#),
            (
                r#"<button uiButton plain level="9"></button><ui-buton />"#,
                r#"0; warning unknown_component <button uiButton plain level="9"></button><ui-button />; UnknownTag; UnknownTag"#,
            ),
        ],
    );
    assert_results(
        "angular",
        "page.ts",
        "import { Component } from '@angular/core'; @Component({ template: ",
        &[(
            "`<ui-button iconSize=\"${a}\" level='3' />` }) class A {}",
            "1; error invalid_value `<ui-button iconSize=\"${a}\" [level]=\"1\" />` }) class A {}; DynamicValue",
        )],
    );
}

#[test]
fn checks_custom_elements() {
    assert_results(
        "web-components",
        "page.ts",
        "",
        &[
            (
                "html`<ui-button icon-size=sm level=\"2\" ?loading=${a} @dismiss=${() => html`<ui-button loading />`}>`",
                "2",
            ),
            ("html`<ui-button .level=${3}>`", "1; error invalid_value html`<ui-button .level=${1}>`"),
            ("html`<ui-button icon-size='xl'>`", "1; error invalid_value html`<ui-button icon-size=\"sm\">`"),
            ("html`<ui-button other>`", "1; warning unknown_prop"),
        ],
    );
    assert_results(
        "web-components",
        "page.html",
        "",
        &[
            ("<UI-BUTTON LEVEL=3>", "1; error invalid_value <UI-BUTTON LEVEL=\"1\">"),
            ("<ui-button level=\"{% level %}\" hx-get=/a>", "1; DynamicValue; UndeclaredName"),
        ],
    );
    assert_results(
        "web-components",
        "page.tsx",
        "",
        &[
            (r#"<ui-button icon-size="sm" level="1" className="a" onClick={b} />"#, "1"),
            ("<ui-button level={3} />", "1; error invalid_value <ui-button level={1} />"),
        ],
    );
}
