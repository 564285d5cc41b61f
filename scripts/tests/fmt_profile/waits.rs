//! A wait stays a wait, and work stays work, whatever is chosen or compared.

use sigprof_core::clock::FakeClock;
use sigprof_core::{Category, Config, Context, Mode, Scope, scope};

use crate::support::{Folder, json, run};

/// `work` is given a function that lets so many microseconds pass.
fn record(file: &str, work: impl FnOnce(&(dyn Fn(u64) + Sync))) {
    let clock = FakeClock::default();
    let config = Config::new()
        .mode(Mode::Trace)
        .output(file)
        .fake_clock(&clock);
    config
        .capture(|| work(&|time| clock.advance(time * 1000)))
        .unwrap();
}

#[test]
fn one_wait_among_a_row_s_calls_does_not_hide_a_slowdown_of_the_others() {
    let folder = Folder::new();
    let [old, new] = [("old", 10), ("new", 100)].map(|(name, work)| {
        record(&folder.path(name), |pass| {
            for call in 0..100 {
                let category = if call == 50 {
                    Category::Wait
                } else {
                    Category::User
                };
                let _scope = Scope::named("read").category(category).enter();
                pass(if call == 50 { 50_000 } else { work });
            }
        });
        folder.path(name)
    });
    let keys = "calls is_wait busy_s waiting_s";
    assert_eq!(json("", &[&new]).table(keys), ["100 false 9900 50000"]);
    assert_eq!(
        json("", &["--baseline", &old, &new]).table("verdict"),
        ["slower"]
    );
}

#[test]
fn a_hidden_wait_does_not_become_its_parent_s_work() {
    let folder = Folder::new();
    let [old, new] = [("old", 100), ("new", 1000)].map(|(name, wait)| {
        record(&folder.path(name), |pass| {
            scope!("frame");
            pass(100);
            scope!("receive", category = Wait);
            pass(wait);
        });
        folder.path(name)
    });
    let hidden = json("", &[&new, "--hide", "receive"]);
    assert_eq!(hidden.table("busy_s self_s waiting_s"), ["100 100 1000"]);
    let change = json("", &["--baseline", &old, &new, "--hide", "receive"]);
    assert_eq!(change.table("verdict"), ["same"]);
}

#[test]
fn a_marked_wait_for_a_pool_is_measured_and_not_estimated() {
    let folder = Folder::new();
    record(&folder.path("trace"), |pass| {
        scope!("vmul");
        let context = Context::current();
        pass(30);
        Context::while_waiting(|| {
            std::thread::scope(|pool| _ = pool.spawn(|| context.run(|| pass(5))));
            // The worker was kept from its core.
            pass(1000);
        });
    });
    let row = json("", &[&folder.path("trace")]).table("wall_s busy_s waiting_s");
    assert_eq!(row, ["1035 35 1005"]);
}

#[test]
fn a_pool_that_is_made_anew_for_each_frame_is_waited_for_in_an_excerpt_too() {
    let folder = Folder::new();
    record(&folder.path("trace"), |pass| {
        for _ in 0..10 {
            scope!("frame");
            pass(1);
            let context = Context::current();
            std::thread::scope(|pool| pool.spawn(|| context.run(|| pass(99))).join().unwrap());
        }
    });
    let half = json("", &[&folder.path("trace"), "--from", "500us"]);
    assert_eq!(half.table("calls busy_s waiting_s"), ["5 500 495"]);
}

#[test]
fn rows_that_ran_side_by_side_in_a_file_that_does_not_say_so_have_no_wall_time() {
    let file = "# format: sigprof 1\n# mode: pm_accum\n# clocks_per_sec: 1000000\n\
        # tag : total ticks : num calls : op count : mops : self ticks : wait\n\
        image : 120 : 1 : 0 : 0 : 0 : -\n\
        image:loop : 100 : 1 : 0 : 0 : 10 : -\n\
        image:loop:long : 150 : 8 : 0 : 0 : 150 : -\n\
        image:loop:short : 40 : 8 : 0 : 0 : 40 : -\n\
        image:save : 20 : 1 : 0 : 0 : 20 : 1\n# end\n";
    let expected = [
        "image 120 200 0 20 1.0",
        "image/loop 100 200 10 0 1.0",
        "image/loop/long null 150 150 0 0.75",
        "image/loop/short null 40 40 0 0.2",
        "image/save 20 0 0 20 0.0",
    ];
    let keys = "path wall_s busy_s self_s waiting_s share";
    assert_eq!(json(file, &[]).table(keys), expected);
    assert_eq!(
        json(run(file, &["--format", "raw"]).text(), &[]).table(keys),
        expected
    );
}
