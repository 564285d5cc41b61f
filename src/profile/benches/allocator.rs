//! What `CountingAllocator` adds to an allocation, and to a scope.

mod timing;

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::time::Duration;

use sigprof_core::{Config, CountingAllocator, scope};

use self::timing::{compare, print_headings, report};

#[global_allocator]
static COUNTING: CountingAllocator = CountingAllocator::new(System);

fn main() -> Result<(), sigprof_core::Error> {
    let time = |work| compare(work, Duration::ZERO);
    print_headings();
    report(
        "allocating and freeing",
        time(|count| allocate(&System, count)),
    );
    report(
        "the same, counted",
        time(|count| allocate(&COUNTING, count)),
    );
    report(
        "a scope that counts allocations",
        Config::new().capture(|| time(scopes))?.0,
    );
    Ok(())
}

#[allow(unsafe_code)]
fn allocate(allocator: &impl GlobalAlloc, count: u64) {
    let layout = Layout::new::<[f32; 16]>();
    for _ in 0..count {
        // SAFETY: the layout is not empty, and the block is freed by the allocator that gave it.
        unsafe {
            let block = black_box(allocator.alloc(layout));
            assert!(!block.is_null());
            allocator.dealloc(block, layout);
        }
    }
}

fn scopes(count: u64) {
    for _ in 0..count {
        scope!("vmul", ops = 2880);
    }
}
