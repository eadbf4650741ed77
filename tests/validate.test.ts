import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { buildStorybook, MISUSING_PAGE, SETUPS } from "./support/index.ts";
import { assertHas, startSuiteServer } from "./support/suite.ts";

const INVALID_CASES: [code: string, issue: object][] = [
  ['<Alert title="a" tone="dangr" />', { kind: "invalid_value", severity: "error", suggestion: /"danger"/ }],
  ['<Alert title="a" tone={"loud"} />', { kind: "invalid_value" }],
  ['<Button variant="tertiary" />', { kind: "invalid_value" }],
  ['<Button loading="true" />', { kind: "invalid_value", message: /loading/ }],
  ["<Button fullwidth />", { kind: "unknown_prop", suggestion: "Did you mean fullWidth?" }],
  ['<Spinner colour="red" />', { kind: "unknown_prop", message: /colour/ }],
  ['<Switch label="a" />', { kind: "missing_required_prop", severity: "error", message: /checked/ }],
  ["<Tabs.Trigger>Plan</Tabs.Trigger>", { component: "Tabs.Trigger", kind: "missing_required_prop", message: /value/ }],
  ['<Tabs.Panel value="a" />', { kind: "missing_required_prop", message: /children/ }],
  ['import { Buton } from "@harbor/ui"; <Buton />', { kind: "unknown_component", suggestion: "Did you mean Button?" }],
  ['import { Spinner as Busy } from "@harbor/ui"; <Busy size="xl" />', { kind: "invalid_value" }],
  ['import * as UI from "@harbor/ui"; <UI.Spinner size="xl" />', { kind: "invalid_value" }],
  ['<Spinner />\n<Spinner size="xl" />', { kind: "invalid_value", line: 2 }],
];

/** Valid code that is prone to false positives. */
const VALID_CASES = [
  '<Button type="submit" form="f" disabled aria-label="a" data-id="1" onClick={go} className="a" key="k" ref={r} />',
  "<Button variant={variant} size={big ? 'lg' : 'sm'} loading={false} />",
  "<Button variant={undefined} />",
  "<Input {...field} />",
  '<Input label="a" type="password" autoComplete="off" maxLength={8} required />',
  '<Spinner label="Anything at all" />',
  '<Card variant="outlined" padding="none" />',
  '<Avatar name="a" shape={AvatarShape.Circle} />',
  '<Tabs.Panel value="a">text</Tabs.Panel>',
  '<Tabs.Panel value="a" children="text" />',
  "<Table<Invoice> columns={columns} rows={rows} rowKey={(row) => row.id} />",
  'import { Button } from "another-kit"; <Button variant="contained" />',
  'const Badge = (props) => <b {...props} />; <Badge tone="loud" />',
  'function Row({ Spinner }) { return <Spinner size="xl" />; }',
  '<button variant="tertiary" />',
  '// <Spinner size="xl" />\nconst text = \'<Spinner size="xl" />\';',
  "<Spinner /><Spinner />",
];

for (const setup of SETUPS) {
  describe(`validate_usage against ${setup}`, () => {
    const { json } = startSuiteServer(() => buildStorybook(setup), ["--package", "@harbor/ui"]);

    test("reports exactly the invalid usages in the example page", async () => {
      const response = await json("validate_usage", { code: readFileSync(join(MISUSING_PAGE, "Billing.tsx"), "utf8") });
      assertHas(response, {
        valid: false,
        issues: [
          { line: 25, component: "Badge", kind: "invalid_value", message: /"error"/ },
          { line: 47, component: "Input", kind: "missing_required_prop", message: /label/ },
          { line: 52, component: "Tooltip", kind: "unknown_component" },
          { line: 53, component: "Button", kind: "unknown_prop", message: /kind/ },
        ],
      });
    });

    for (const [code, issue] of INVALID_CASES) {
      test(`reports ${JSON.stringify(code)}`, async () => {
        assertHas(await json("validate_usage", { code }), { valid: false, issues: [issue] });
      });
    }

    for (const code of VALID_CASES) {
      test(`accepts ${JSON.stringify(code)}`, async () => {
        assertHas(await json("validate_usage", { code }), { valid: true, issues: [] });
      });
    }

    test("lists an unknown tag as unvalidated", async () => {
      const { issues, unvalidated } = await json("validate_usage", { code: '<Carousel speed="fast" />' });
      assert.deepEqual({ issues, unvalidated }, { issues: [], unvalidated: ["Carousel"] });
    });
  });
}
