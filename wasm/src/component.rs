//! Implements the WIT world in `wit/core.wit`.

#![allow(unsafe_code, reason = "the generated bindings export raw functions")]

use std::cell::RefCell;

use mcp_storybook_core::Stepper;

wit_bindgen::generate!({ world: "core" });

struct Component;

thread_local! {
    static STEPPER: RefCell<Stepper> = RefCell::default();
}

impl Guest for Component {
    fn step(now: u64, event: String, body: Vec<u8>) -> Result<String, String> {
        let event = serde_json::from_str(&event).map_err(|error| error.to_string())?;
        let actions = STEPPER.with_borrow_mut(|stepper| stepper.step(now, event, body));
        serde_json::to_string(&actions).map_err(|error| error.to_string())
    }
}

export!(Component);
