// The forms that bundlers give to a compiled MDX page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { writeBuild } from "./support/fixtures.ts";
import { startTestServer } from "./support/suite.ts";

/** Storybook 7's Vite builder exports each function of the JSX runtime under a minified name, from any chunk. */
const RUNTIME = { "assets/Gauge-a1b2c3d4.js": "const r = globalThis.runtime, a = r.Fragment, b = r.jsx; export { a as F, b as j };" };
const CONTENT = `import { F as f, j as h } from "./Gauge-a1b2c3d4.js";
  function content(props) {
    const t = Object.assign({ h2: "h2", p: "p" }, props.components);
    return h(f, { children: [h(t.h2, { children: "Usage" }), "\\n", h(t.p, { children: "Use one gauge." })] });
  }`;
const PAGE = `function page(props = {}) {
    const { wrapper } = Object.assign({}, props.components);
    return wrapper ? h(wrapper, { ...props, children: h(content, { ...props }) }) : content(props);
  }`;

for (const [form, code] of Object.entries({
  "a page": `${PAGE} export default page;`,
  "a .story.mdx file": `${PAGE} const meta = { title: "Guide" }; meta.parameters = meta.parameters || {};
    meta.parameters.docs = { ...(meta.parameters.docs || {}), page }; export default meta;`,
  "a page with a layout": `const layout = ({ children }) => h("main", { children });
    export default function page(props = {}) { return h(layout, Object.assign({}, props, { children: h(content, props) })); }`,
})) {
  test(`${form} is read when the JSX runtime has minified names`, async (t) => {
    const build = writeBuild({ chunks: [{ title: "Guide", code: CONTENT + code }], files: RUNTIME });
    const { json } = await startTestServer(t, { args: ["--from", build] });
    assert.match((await json("get_story", { storyId: "guide--docs" })).content, /## Usage\n\nUse one gauge\./);
  });
}
