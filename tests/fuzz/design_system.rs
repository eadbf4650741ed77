//! Uses the fuzz input as the content of every file of a small design system, both built and in source form, and runs
//! the read and check commands on it. Any file from `examples/` or from a Storybook build is a valid seed.

#![no_main]

use std::sync::Arc;

use mcp_storybook_core::{STACK_BYTES, plan_command};
use storybook_io::MemoryHost;

/// Paths and contents. A file whose content is `None` contains the fuzz input.
const FILES: [(&str, Option<&str>); 26] = [
    ("/source/package.json", Some(r#"{"name":"kit","exports":"./src/index.ts"}"#)),
    ("/source/.storybook/main.ts", Some(r#"export default { stories: ["../src/*.mdx", "../src/*.stories.tsx"] }"#)),
    ("/source/src/index.ts", Some(r#"export * from "./Button""#)),
    ("/source/src/Button.tsx", None),
    ("/source/src/Button.stories.tsx", None),
    ("/source/src/Guide.mdx", None),
    ("/source/src/Page.vue", None),
    ("/source/src/Page.svelte", None),
    ("/source/src/Page.astro", None),
    ("/source/src/page.html", None),
    ("/source/src/tokens.css", None),
    ("/source/src/theme.scss", None),
    ("/source/src/kit.tokens.json", None),
    ("/source/src/tokens.ts", None),
    ("/application/package.json", Some(r#"{"dependencies":{"react":"19"}}"#)),
    ("/application/src/components/Button.tsx", None),
    ("/application/src/card.component.ts", None),
    ("/application/src/page.tsx", Some(r#"import { Button } from "./components/Button"; <Button />"#)),
    ("/build/index.json", Some(INDEX)),
    (
        "/build/iframe.html",
        Some(r#"<link rel="stylesheet" href="a.css"><script type="module" src="iframe.js"></script>"#),
    ),
    (
        "/build/iframe.js",
        Some(
            r#"const all = { "./a.ts": () => import("./a.js"), "./b.mdx": () => import("./a.js"),
            "./c.ts": () => import("./large.js") }"#,
        ),
    ),
    ("/build/a.js", None),
    (LARGE_CHUNK, None),
    ("/build/a.css", None),
    ("/build/manifests/components.json", None),
    ("/build/mcp-storybook.snapshot.json", None),
];
const LARGE_CHUNK: &str = "/build/large.js";
const INDEX: &str = r#"{"v":5,"entries":{
    "a--primary":{"id":"a--primary","type":"story","title":"Button","name":"Primary","importPath":"./a.ts"},
        "c--primary":{"id":"c--primary","type":"story","title":"Large","name":"Primary","importPath":"./c.ts"},
    "b--docs":{"id":"b--docs","type":"docs","title":"Guide","name":"Docs","importPath":"./b.mdx"}}}"#;
const COMMANDS: [&str; 6] = [
    "--from /source export",
    "--from /source show Button",
    "--from /source check /source/src",
    "--from /application check /application/src",
    "--from /build export",
    "--from /build show Button",
];

/// Pads the first statements of `script` with whitespace, so that it is split into segments like a large chunk.
fn pad_statements(script: &[u8]) -> Vec<u8> {
    let padding = [&b";"[..], &[b' '; 1024]].concat();
    let mut padded = script.splitn(32, |&byte| byte == b';').collect::<Vec<_>>().join(&padding[..]);
    padded.resize(padded.len().max(32 << 10), b' ');
    padded
}

fn create_host(input: &[u8]) -> MemoryHost {
    MemoryHost::new(FILES.map(|(path, content)| match content {
        Some(text) => (path, text.into()),
        None if path == LARGE_CHUNK => (path, pad_statements(input)),
        None => (path, input.to_vec()),
    }))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let host = Arc::new(create_host(input));
    let run = move || {
        for command in COMMANDS {
            futures::executor::block_on(plan_command(
                host.clone(),
                command.split(' ').map(Into::into).collect(),
                [].into(),
            ));
        }
    };
    let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).map(|thread| thread.join());
});
