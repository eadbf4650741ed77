//! Steps the core's component under wasmtime, in a new instance for each step.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use mcp_storybook_core::{Failure, Sandbox, SandboxLimits};
use miniz_oxide::inflate::decompress_to_vec;
use wasmtime::component::{Component, Linker};
use wasmtime::{Cache, CacheConfig, Config, Engine, ResourceLimiter, Store, Strategy, Trap, UpdateDeadline};

wasmtime::component::bindgen!({ path: "../wasm/wit", world: "core" });

static DEFLATED_COMPONENT: &[u8] = include_bytes!("../../target/wasm/mcp-storybook.component.deflate");
/// The maximum number of concurrent instances.
const MAX_INSTANCES: usize = 8;
const EPOCH_INTERVAL: Duration = Duration::from_millis(10);
/// Large enough for the deepest nesting that the parser's guard accepts.
const WASM_STACK_BYTES: usize = 64 << 20;

struct MemoryLimiter {
    max_bytes: usize,
    is_exceeded: bool,
}

impl ResourceLimiter for MemoryLimiter {
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.is_exceeded |= desired > self.max_bytes;
        Ok(!self.is_exceeded)
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}

#[derive(Clone)]
pub struct Wasmtime {
    core: Arc<CorePre<MemoryLimiter>>,
    limits: SandboxLimits,
    pool: Arc<rayon::ThreadPool>,
}

impl Wasmtime {
    pub fn new(limits: SandboxLimits) -> wasmtime::Result<Self> {
        let mut config = Config::new();
        // Without a writable cache directory, the component is compiled at each start.
        config.cache(Cache::new(CacheConfig::new()).ok());
        config.strategy(Strategy::Winch).epoch_interruption(true).max_wasm_stack(WASM_STACK_BYTES);
        let engine = Engine::new(config.async_stack_size(2 * WASM_STACK_BYTES))?;
        let component_bytes = decompress_to_vec(DEFLATED_COMPONENT).map_err(wasmtime::Error::msg)?;
        let core = CorePre::new(Linker::new(&engine).instantiate_pre(&Component::new(&engine, component_bytes)?)?)?;
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(EPOCH_INTERVAL);
                engine.increment_epoch();
            }
        });
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(MAX_INSTANCES).stack_size(2 * WASM_STACK_BYTES).build()?;
        Ok(Self { core: Arc::new(core), limits, pool: Arc::new(pool) })
    }

    fn run_step(&self, event: &str) -> Result<String, Failure> {
        let mut store =
            Store::new(self.core.engine(), MemoryLimiter { max_bytes: self.limits.memory_bytes, is_exceeded: false });
        let deadline = Instant::now() + Duration::from_millis(self.limits.timeout_ms);
        store.limiter(|limiter| limiter);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |_| {
            Ok(if Instant::now() < deadline { UpdateDeadline::Continue(1) } else { UpdateDeadline::Interrupt })
        });
        match self.core.instantiate(&mut store).and_then(|core| core.call_step(&mut store, 0, event, &[])) {
            Ok(actions) => actions.map_err(Failure::Other),
            Err(_) if store.data().is_exceeded => Err(Failure::TooLarge),
            Err(error) if error.downcast_ref() == Some(&Trap::Interrupt) => Err(Failure::TimedOut),
            Err(error) => Err(Failure::Other(error.root_cause().to_string())),
        }
    }
}

impl Sandbox for Wasmtime {
    fn step(&self, event: String) -> BoxFuture<'static, Result<String, Failure>> {
        let (sandbox, (sender, receiver)) = (self.clone(), tokio::sync::oneshot::channel());
        self.pool.spawn_fifo(move || drop(sender.send(sandbox.run_step(&event))));
        Box::pin(async { receiver.await.map_err(|error| Failure::Other(error.to_string()))? })
    }
}
