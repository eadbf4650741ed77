// The components that a template uses without naming their module: Angular's imports, auto-imports and custom elements.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { assertHas } from "./support/suite.ts";

type Files = Record<string, string>;

/** Checks `src`, and returns each finding as `file severity rule`, with the whole report. */
async function checkApplication(files: Files) {
  const { stdout, stderr } = await runCommand(["check", "src", "--format", "json"], { cwd: writeTempDirectory(files) });
  assert.ok(stdout, stderr);
  const report = JSON.parse(stdout);
  return { report, findings: report.findings.map(({ file, severity, rule }: any) => `${file} ${severity} ${rule}`) };
}

const declareDirective = (name: string, selector: string, inputs: Files) => `export declare class ${name} {
  ${Object.entries(inputs).map(([input, type]) => `${input}: ${type};`).join(" ")}
  static ɵdir: i0.ɵɵDirectiveDeclaration<${name}, "${selector}", never, { ${Object.keys(inputs).map((input) => `"${input}": { "alias": "${input}" }`).join("; ")} }, {}> }`;

const declareComponent = (options: string) => `import { Component, NO_ERRORS_SCHEMA, forwardRef } from "@angular/core";
  import { FormsModule } from "@angular/forms";
  import { UiButton } from "@acme/ui";
  import { Missing } from "./missing";
  import { SHARED, SharedModule } from "./shared/shared.module";
  @Component({ selector: "app-page", ${options} }) export class Page {}`;

describe("an Angular template has the directives that its component imports", () => {
  const application = {
    "package.json": JSON.stringify({ name: "app", dependencies: { "@angular/core": "*", "@angular/forms": "*", "@acme/ui": "*" } }),
    "node_modules/@acme/ui/package.json": JSON.stringify({ name: "@acme/ui", types: "index.d.ts", peerDependencies: { "@angular/core": "*" } }),
    "node_modules/@acme/ui/index.d.ts": `import * as i0 from "@angular/core"; ${declareDirective("UiButton", "ui-button", { size: '"sm" | "md"' })}`,
    "node_modules/@angular/forms/package.json": JSON.stringify({ name: "@angular/forms", types: "index.d.ts" }),
    "node_modules/@angular/forms/index.d.ts": `import * as i0 from "@angular/core"; ${declareDirective("Control", "[formControl]", { formControl: "{ reset(): void }" })}
      export declare class FormsModule { static ɵmod: i0.ɵɵNgModuleDeclaration<FormsModule, never, never, [typeof Control]> }`,
    "src/shared/badge.ts": `import { Component, Directive, input } from "@angular/core";
      @Directive() class Inner { delay = input(0) }
      @Directive({ hostDirectives: [{ directive: Inner, inputs: ["delay"] }] }) class Outer {}
      @Component({ selector: "app-badge", template: "", hostDirectives: [Outer] }) export class Badge { tone = input<"info" | "error">() }
      @Directive({ selector: "app-computed", inputs: NAMES }) export class Computed {}`,
    "src/shared/shared.module.ts": `import { NgModule } from "@angular/core"; import { Badge, Computed } from "./badge";
      export const SHARED = [Badge, Computed] as const;
      @NgModule({ exports: [...SHARED] }) export class SharedModule {}`,
  };
  const unknownBinding = '<ui-button [flavor]="1" />';
  const cases: Record<string, [options: string, template: string, expected?: string]> = {
    valid: ["imports: [UiButton, FormsModule]", '<ui-button [formControl]="a" [title]="b" [ariaLabel]="c" flavor="d" (other)="e()" /><a [other]="f"></a>'],
    binding: ["imports: [UiButton, FormsModule]", unknownBinding, "error unknown_prop"],
    "directive-value": ["imports: [UiButton, FormsModule.forRoot()]", '<ui-button [formControl]="1" />', "error invalid_value"],
    "directive-not-imported": ["imports: [UiButton]", '<ui-button [formControl]="a" />', "error unknown_prop"],
    "tag-not-imported": ["imports: [FormsModule]", "<ui-button />", "error unknown_component"],
    "own-component": ["imports: [forwardRef(() => SharedModule)]", '<app-badge tone="warning" [delay]="1" />', "error invalid_value"],
    "computed-inputs": ["imports: SHARED", '<app-computed [flavor]="1" />'],
    "unresolved-import": ["imports: [UiButton, Missing]", `${unknownBinding}<app-other />`],
    schema: ["imports: [UiButton], schemas: [NO_ERRORS_SCHEMA]", `${unknownBinding}<app-other />`],
    "no-module": ["standalone: false", unknownBinding],
  };

  test("from its own imports", async () => {
    const pages = Object.entries(cases).flatMap(([name, [options, template]]) => [
      [`src/${name}.ts`, declareComponent(`templateUrl: "./${name}.html", ${options}`)],
      [`src/${name}.html`, template],
      [`src/${name}-inline.ts`, declareComponent(`template: \`${template}\`, ${options}`)],
    ]);
    const expected = Object.entries(cases).flatMap(([name, [, , finding]]) => (finding ? [`src/${name}.html ${finding}`, `src/${name}-inline.ts ${finding}`] : []));
    const { findings } = await checkApplication({ ...application, ...Object.fromEntries(pages) });
    assert.deepEqual(findings.toSorted(), expected.toSorted());
  });

  test("from the NgModule that declares it", async () => {
    const { report } = await checkApplication({
      ...application,
      "src/page.ts": declareComponent('standalone: false, template: `<ui-button [formControl]="a" [flavor]="1" />`'),
      "src/app.module.ts": `import { NgModule } from "@angular/core"; import { FormsModule } from "@angular/forms";
        import { UiButton } from "@acme/ui"; import { Page } from "./page";
        @NgModule({ declarations: [Page], imports: [UiButton, FormsModule] }) export class AppModule {}`,
    });
    assertHas(report, { findings: [{ rule: "unknown_prop", message: /"flavor"/ }] });
  });

  test("and the application's shared components are listed", async () => {
    const { stdout } = await runCommand(["show", "app-badge"], { cwd: writeTempDirectory(application) });
    assert.match(stdout, /import \{ Badge \} from "\.\/src\/shared\/badge"[^]*"info"/);
  });
});

describe("auto-imports", () => {
  const button = '<script setup lang="ts">defineProps<{ size?: "sm" | "md" }>()</script>';
  const files = {
    "package.json": JSON.stringify({ name: "app", dependencies: { nuxt: "*" } }),
    "node_modules/kit/runtime/Button.vue": button,
    "components/base/Chip.vue": button,
    "src/Page.vue": '<template><UButton size="xl" /><base-chip size="xl" /><BaseChip size="sm" /></template>',
  };
  const expected = ["src/Page.vue error invalid_value", "src/Page.vue error invalid_value"];

  test("Nuxt's declarations name the components of modules and of the application", async () => {
    const application = {
      ...files,
      ".nuxt/components.d.ts": `export const UButton: typeof import("../node_modules/kit/runtime/Button.vue")['default']
        export const BaseChip: typeof import("../components/base/Chip.vue").default`,
    };
    assert.deepEqual((await checkApplication(application)).findings, expected);
    assert.match((await runCommand(["show", "UButton"], { cwd: writeTempDirectory(application) })).stdout, /import \{ UButton \} from "#components"/);
  });

  test("so do those of unplugin-vue-components", async () => {
    const declarations = `declare module 'vue' { export interface GlobalComponents {
      UButton: typeof import('./node_modules/kit/runtime/Button.vue')['default']
      BaseChip: typeof import('./components/base/Chip.vue')['default']
    } }`;
    assert.deepEqual((await checkApplication({ ...files, "components.d.ts": declarations })).findings, expected);
  });
});

describe("custom elements that no entry point exports", () => {
  const files = {
    "package.json": JSON.stringify({ name: "app", dependencies: { lit: "*" } }),
    "src/chip.ts": `import { LitElement } from "lit";
      /** @attr {boolean} compact - Has less padding. */
      export class Chip extends LitElement {
        @property() size: "sm" | "md" = "md";
        dismiss() { this.dispatchEvent(new CustomEvent<number>("dismiss")); const event = new Event("resize"); window.dispatchEvent(event); }
      }`,
    "src/define.ts": 'import { Chip } from "./chip"; customElements.define("app-chip", Chip);',
    "src/rule.ts": 'import { LitElement } from "lit"; @customElement("app-rule") class Rule extends LitElement {}',
    "src/tile.ts": 'import { LitElement } from "lit"; export default class Tile extends LitElement {}',
    "src/define-tile.ts": 'import Tile from "./tile"; Tile.define("app-tile");',
    "src/page.ts": 'html`<app-chip size="xl" compact @dismiss=${close}></app-chip><app-rule></app-rule><app-tile></app-tile>`;',
  };

  test("are checked", async () => {
    assertHas((await checkApplication(files)).report, { findings: [{ rule: "invalid_value" }], checked: { elements: 3 }, unchecked: [] });
  });

  test("have the import that defines them, and the events that they dispatch on themselves", async () => {
    const { stdout } = await runCommand(["show", "app-chip"], { cwd: writeTempDirectory(files) });
    assert.match(stdout, /import "\.\/src\/define";[^]*### Events[^]*\| dismiss \|/);
    assert.doesNotMatch(stdout, /resize/);
  });
});
