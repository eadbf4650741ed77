import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import type { Browser, Page } from "playwright-core";
import { buildStorybook, connect, launchBrowser, serveDirectory, SETUPS } from "./support/index.ts";
import type { StaticServer } from "./support/static-server.ts";
import { assertHas, startTestServer } from "./support/suite.ts";

const BUTTON_ID = "components-button--primary";
const SELECT_ID = "components-select--default";

/**
 * Storybook is the test oracle: the response must keep `value` if and only if a URL can set it.
 * `encodedArgs` is the closest URL encoding of `value`, and is loaded when the response drops the value.
 */
type Case = [story: string, name: string, value: unknown, encodedArgs: string];

const ARGS: Case[] = [
  [BUTTON_ID, "variant", "danger", "variant:danger"],
  [BUTTON_ID, "variant", "tertiary", "variant:tertiary"],
  [BUTTON_ID, "variant", null, "variant:!null"],
  [BUTTON_ID, "children", "Pay now_2-go", "children:Pay+now_2-go"],
  [BUTTON_ID, "children", "", "children:"],
  [BUTTON_ID, "children", "Hello!", "children:Hello%21"],
  [BUTTON_ID, "children", "1.5rem", "children:1.5rem"],
  [BUTTON_ID, "children", "é", "children:%C3%A9"],
  [BUTTON_ID, "children", "a;size:lg", "children:a%3Bsize%3Alg"],
  [BUTTON_ID, "children", "007", "children:007"],
  [BUTTON_ID, "children", "-1.5", "children:-1.5"],
  [BUTTON_ID, "children", 42, "children:42"],
  [BUTTON_ID, "children", "#ff0000", "children:!hex(ff0000)"],
  [BUTTON_ID, "children", "rgba(0, 10, 20, 0.5)", "children:!rgba(0,10,20,0.5)"],
  [BUTTON_ID, "children", "rgb(0, 10, 20)", "children:!rgb(0,10,20)"],
  [BUTTON_ID, "children", "hsla(10, 20%, 30%, 0.5)", "children:!hsla(10,20,30,0.5)"],
  [BUTTON_ID, "className", "wide", "className:wide"],
  [BUTTON_ID, "fullWidth", true, "fullWidth:!true"],
  [BUTTON_ID, "disabled", true, "disabled:!true"],
  [BUTTON_ID, "colour", "red", "colour:red"],
  ["components-button--loading", "loading", false, "loading:!false"],
  ["components-button--loading", "loading", "yes", "loading:yes"],
  ["components-avatar--initials", "shape", "square", "shape:square"],
  ["components-avatar--initials", "size", "lg", "size:lg"],
  ["components-avatar--team", "size", "huge", "size:huge"],
  ["components-input--default", "type", "password", "type:password"],
  ["components-input--default", "hint", "Required", "hint:Required"],
  ["components-dialog--default", "onClose", "close", "onClose:close"],
  [SELECT_ID, "options", [{ value: "a", label: "A" }], "options[0].value:a;options[0].label:A"],
  [SELECT_ID, "options", [], "options:"],
];

const GLOBALS: Case[] = [
  [BUTTON_ID, "theme", "dark", "theme:dark"],
  [BUTTON_ID, "theme", "dark!", "theme:dark%21"],
  [BUTTON_ID, "locale", "fr", "locale:fr"],
  [BUTTON_ID, "outline", true, "outline:!true"],
  [BUTTON_ID, "viewportRotated", true, "viewportRotated:!true"],
];

/** Loads the story at `url`, and returns the args and globals that it was rendered with. */
async function getRenderedState(page: Page, url: string): Promise<Record<"args" | "globals", Record<string, unknown>>> {
  await page.goto(url);
  await page.waitForFunction("window.__STORYBOOK_ADDONS_CHANNEL__?.last('storyRendered')");
  return page.evaluate(`{
    const { storyStoreValue, currentRender } = __STORYBOOK_PREVIEW__;
    const { unmappedArgs, globals } = storyStoreValue.getStoryContext(currentRender.story);
    JSON.parse(JSON.stringify({ args: unmappedArgs, globals }));
  }`);
}

let browser: Browser;
before(async () => (browser = await launchBrowser()));
after(() => browser?.close());

for (const setup of SETUPS) {
  describe(`preview_story against ${setup}`, () => {
    let site: StaticServer;
    let server: Awaited<ReturnType<typeof connect>>;
    let page: Page;
    const previewStory = (input: object) => server.json("preview_story", { storyId: BUTTON_ID, ...input });

    before(async () => {
      site = await serveDirectory(buildStorybook(setup), { base: "/design/storybook" });
      server = await connect({ env: { STORYBOOK_BASE_URL: site.url } });
      // The manager shrinks a viewport that does not fit.
      page = await browser.newPage({ viewport: { width: 1400, height: 1200 } });
    });
    after(() => Promise.all([page?.close(), server?.close(), site?.close()]));

    test("previewUrl and managerUrl render the story with its args and globals", async () => {
      const args = { children: "Pay now", variant: "primary", size: "lg" };
      const response = await previewStory({ args, globals: { theme: "dark" } });
      assertHas(response, { storyId: BUTTON_ID, storyTitle: "Components/Button / Primary", args, droppedArgs: undefined });
      const frame = page.frameLocator("#storybook-preview-iframe");
      for (const [url, root] of [[response.previewUrl, page], [response.managerUrl, frame]]) {
        await page.goto(url);
        await root.locator("[data-theme=dark] .hb-button--lg", { hasText: "Pay now" }).waitFor();
      }
    });

    for (const [kind, droppedKey, cases] of [["args", "droppedArgs", ARGS], ["globals", "droppedGlobals", GLOBALS]] as const) {
      for (const [storyId, name, value, encodedArgs] of cases) {
        test(`matches Storybook for ${kind}.${name} = ${JSON.stringify(value)} in ${storyId}`, async () => {
          const response = await previewStory({ storyId, [kind]: { [name]: value } });
          if (response[droppedKey]) {
            assertHas(response[droppedKey], [{ name, reason: /\w/ }]);
            assert.ok(!response.previewUrl.includes(`${kind}=`));
            const rendered = await getRenderedState(page, `${response.previewUrl}&${kind}=${encodedArgs}`);
            assert.ok(!isDeepStrictEqual(rendered[kind][name], value), `Storybook accepts ${encodedArgs}, but it was dropped: ${response[droppedKey][0].reason}`);
          } else {
            assert.deepEqual((await getRenderedState(page, response.previewUrl))[kind][name], value);
          }
        });
      }
    }

    test("dropping an arg preserves the other args", async () => {
      const response = await previewStory({ args: { children: "Hello!", variant: "ghost", colour: "red" } });
      assert.deepEqual(response.args, { variant: "ghost" });
      assertHas(response.droppedArgs, [{ name: "children" }, { name: "colour" }]);
      assertHas((await getRenderedState(page, response.previewUrl)).args, { children: "Save changes", variant: "ghost" });
    });

    test("viewport resizes the manager's iframe, or a note reports that it is unsupported", async () => {
      const viewport = { width: 333, height: 444 };
      const response = await previewStory({ viewport });
      assertHas(response, { viewport });
      if (setup === "sb8-webpack") return assert.match(response.note, /either URL/);
      await page.goto(response.managerUrl);
      await page.frameLocator("#storybook-preview-iframe").locator(".hb-button").waitFor();
      await page.waitForFunction("frames[0].innerWidth === 333 && frames[0].innerHeight === 444");
    });

    test("a docs entry opens in docs view mode", async () => {
      await page.goto((await previewStory({ storyId: "components-badge--docs" })).previewUrl);
      await page.locator("#storybook-docs h1", { hasText: "Badge" }).waitFor();
    });

    test("an unknown story returns NOT_FOUND", async () => {
      assertHas(await server.call("preview_story", { storyId: "components-button--nope" }), { isError: true, text: /^NOT_FOUND/ });
    });
  });
}

test("preview_story returns CONFIGURATION_ERROR when the source is a directory", async (t) => {
  const { call } = await startTestServer(t, { args: ["--from", buildStorybook("sb11")] });
  assertHas(await call("preview_story", { storyId: BUTTON_ID }), { isError: true, text: /^CONFIGURATION_ERROR.*STORYBOOK_BASE_URL/ });
});
