//! Converts a compiled WebAssembly module to a component, or to a module with JavaScript bindings.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use miniz_oxide::deflate::compress_to_vec;
use wasm_bindgen_cli_support::Bindgen;
use wasm_encoder::{Module, RawSection};
use wasmparser::{Parser, Payload};
use wit_component::ComponentEncoder;

const COMPRESSION_LEVEL: u8 = 9;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.as_slice() {
        [format, module_path, output_path] if format == "component" => encode_component(module_path, output_path),
        [format, module_path, output_directory] if format == "js" => generate_bindings(module_path, output_directory),
        _ => bail!("usage: wasm-postprocess (component MODULE OUTPUT_FILE | js MODULE OUTPUT_DIRECTORY)"),
    }
}

/// Removes the names of functions, which are a third of the module.
fn remove_names(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut module = Module::new();
    for payload in Parser::new(0).parse_all(bytes) {
        let payload = payload?;
        let is_names = matches!(&payload, Payload::CustomSection(section) if section.name() == "name");
        if let Some((id, range)) = payload.as_section().filter(|_| !is_names) {
            module.section(&RawSection { id, data: &bytes[range.start as usize..range.end as usize] });
        }
    }
    Ok(module.finish())
}

/// Also writes the component beside `output_path` with the extension `deflate`, for the binary to embed.
fn encode_component(module_path: &str, output_path: &str) -> Result<()> {
    let component =
        ComponentEncoder::default().validate(true).module(&remove_names(&fs::read(module_path)?)?)?.encode()?;
    fs::write(output_path, &component)?;
    Ok(fs::write(Path::new(output_path).with_extension("deflate"), compress_to_vec(&component, COMPRESSION_LEVEL))?)
}

fn generate_bindings(module_path: &str, output_directory: &str) -> Result<()> {
    Bindgen::new()
        .input_path(module_path)
        .out_name("core")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .reset_state_function(true)
        .generate(output_directory)
}
