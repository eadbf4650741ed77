import assert from "node:assert/strict";
import { basename, dirname } from "node:path";
import { describe, test } from "node:test";
import { buildStorybook, serveDirectory, SETUPS } from "./support/index.ts";
import { assertHas, indexByName, startTestServer, type Tools } from "./support/suite.ts";

const URL_SUFFIXES = ["", "/", "/index.html", "/iframe.html", "/?path=/story/components-card--outlined", "/iframe.html?id=a#b"];

/** Passes only if the index, a story chunk and the stylesheets were loaded. */
async function assertReadable({ json }: Tools): Promise<void> {
  const { stylePresets } = await json("get_component_config", { component: "Spinner" });
  assert.deepEqual(indexByName(stylePresets, "label").Large.args, { size: "lg", label: "Loading invoices" });
  assert.equal((await json("get_design_tokens", { category: "radius" })).totalCount, 4);
}

const getCardUsage = ({ json }: Tools) => json("get_component_usage", { componentName: "Card" });

for (const setup of SETUPS) {
  describe(`locations of the ${setup} build`, () => {
    for (const base of ["", "/design/storybook"]) {
      for (const suffix of URL_SUFFIXES) {
        test(`http://host${base}${suffix} resolves to the Storybook root`, async (t) => {
          const site = await serveDirectory(buildStorybook(setup), { base });
          t.after(() => site.close());
          const server = await startTestServer(t, { env: { STORYBOOK_BASE_URL: site.url.slice(0, -1) + suffix } });

          await assertReadable(server);
          assertHas(await server.json("get_story_metadata", { storyId: "components-card--outlined" }), {
            url: `${site.url}?path=/story/components-card--outlined`,
          });
          assert.deepEqual(site.requests.filter(({ file }) => file === undefined), [], "no request is outside the base path");
        });
      }
    }

    test("a directory is accepted as an absolute or relative path", async (t) => {
      const directory = buildStorybook(setup);
      for (const from of [directory, `${directory}/`, basename(directory)]) {
        await assertReadable(await startTestServer(t, { args: ["--from", from], cwd: dirname(directory) }));
      }
    });

    test("a call fetches only the required files, each once", async (t) => {
      const site = await serveDirectory(buildStorybook(setup));
      t.after(() => site.close());
      const { json } = await startTestServer(t, { args: ["--from", site.url] });
      const getRequestedUrls = (pattern: RegExp) => site.requests.map(({ url }) => url).filter((url) => pattern.test(url));

      await json("list_stories");
      assert.deepEqual(getRequestedUrls(/\.(js|css)$/), []);

      await json("get_component_config", { component: "Card" });
      assertHas(getRequestedUrls(/[.-]stories.*\.js$/), [/Card/]);

      const requestCount = site.requests.length;
      await json("get_component_config", { component: "Card" });
      assert.equal(site.requests.length, requestCount);
    });

    test("a response does not depend on earlier calls", async (t) => {
      const options = { args: ["--from", buildStorybook(setup)] };
      const [coldServer, warmServer] = [await startTestServer(t, options), await startTestServer(t, options)];
      await warmServer.json("get_catalog_summary");
      assert.deepEqual(await getCardUsage(warmServer), await getCardUsage(coldServer));
    });
  });
}
