//! The wasm-bindgen interface, for Node, browsers and workers.

use mcp_storybook_core::Stepper;
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::{JsError, JsValue, wasm_bindgen};

#[wasm_bindgen]
#[derive(Default)]
pub struct Core(Stepper);

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// `event` is JSON text, so that tool arguments are deserialized exactly as in an MCP request.
    pub fn step(&mut self, now: f64, event: &str, body: Vec<u8>) -> Result<JsValue, JsError> {
        let actions = self.0.step(now as u64, serde_json::from_str(event)?, body);
        Ok(actions.serialize(&Serializer::json_compatible())?)
    }
}
