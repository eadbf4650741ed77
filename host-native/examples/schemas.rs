//! Prints the JSON Schema from which the npm package's types are generated.

use mcp_storybook_core::{Action, Event, ToolSet, build_declarations_schema};
use schemars::generate::SchemaSettings;
use serde_json::json;

fn main() {
    let mut generator = SchemaSettings::draft07().for_serialize().into_generator();
    let (event, action) = (generator.subschema_for::<Event>(), generator.subschema_for::<Action>());
    let (full, lean) = (
        build_declarations_schema(ToolSet::Full, &mut generator),
        build_declarations_schema(ToolSet::Lean, &mut generator),
    );
    let mut definitions = generator.take_definitions(true);
    definitions.extend([("Tools".into(), full), ("LeanTools".into(), lean)]);
    let [full, lean] = ["Tools", "LeanTools"].map(|name| json!({ "$ref": format!("#/definitions/{name}") }));
    let properties = json!({ "event": event, "action": action, "full": full, "lean": lean });
    println!("{}", json!({ "type": "object", "properties": properties, "definitions": definitions }));
}
