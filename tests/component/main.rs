//! Runs the WebAssembly component whose path is the first argument. Each step on stdin is the line `NOW LENGTH EVENT`,
//! followed by a body of `LENGTH` bytes. The actions of each step are written to stdout as one line.

use std::io::{BufRead, Read};

use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, Store, Strategy};

wasmtime::component::bindgen!({ path: "../../wasm/wit", world: "core" });

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Winch, the baseline compiler, is fast even when it is built without optimization.
    let engine = Engine::new(Config::new().strategy(Strategy::Winch).max_wasm_stack(1 << 20))?;
    let component =
        Component::from_file(&engine, std::env::args().nth(1).ok_or("missing argument: path of the component file")?)?;
    let mut store = Store::new(&engine, ());
    // With an empty linker, this fails if the component imports anything.
    let core = Core::instantiate(&mut store, &component, &Linker::new(&engine))?;
    let (mut input, mut line) = (std::io::stdin().lock(), String::new());
    while input.read_line(&mut line)? > 0 {
        let [now, length, event] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            return Err("expected the line `NOW LENGTH EVENT`".into());
        };
        let mut body = vec![0; length.parse()?];
        input.read_exact(&mut body)?;
        println!("{}", core.call_step(&mut store, now.parse()?, event, &body)??);
        line.clear();
    }
    Ok(())
}
