//! The macros that a program instruments itself with.

/// Times the rest of the enclosing block.
///
/// The first argument is the name: a literal, or anything that gives a `&str` at run time, which
/// costs a hash of it on each call. Without one, the scope takes the function's path.
///
/// These may follow, in any order. None is evaluated while profiling is off.
///
/// | key | value |
/// |---|---|
/// | `ops`, `bytes`, `items` | This call's arithmetic operations, bytes moved, and samples or other things handled. They can be of any number type. |
/// | `shape` | `("format", args…)`, with up to six integers, `char`s, `bool`s or `&'static str`s. Each shape has its own row, and is formatted once. |
/// | `category` | The name of a [`Category`](crate::Category); `User` by default, and `Wait` for a scope that does no work. |
/// | `budget` | The `Duration` that this call may take. |
/// | `detail` | A closure that gives text about this call. It runs only for a trace or a budget. |
///
/// ```
/// # use sigprof_core as sigprof;
/// fn amplify(samples: &mut [f32], gain: f32) {
///     let n = samples.len();
///     sigprof::scope!(
///         "amplify",
///         shape = ("S {}", n),
///         ops = n,
///         bytes = 8 * n,
///         detail = move || format!("gain {gain}"),
///     );
///     samples.iter_mut().for_each(|sample| *sample *= gain);
/// }
///
/// let ((), profile) = sigprof::Config::new().capture(|| amplify(&mut [1.0; 64], 2.0))?;
/// let row = profile.row("amplify").unwrap();
/// assert_eq!((row.shape(), row.ops()), ("S 64", 64));
/// # Ok::<(), sigprof::Error>(())
/// ```
///
/// # Budgets
///
/// A row counts the calls that took longer than their budget. Of the 32 worst it keeps the start,
/// the detail, the time of each scope inside, and what the system counted for the thread. For that,
/// a call with a budget makes two system calls as it begins.
///
/// ```
/// # use sigprof_core as sigprof;
/// use std::time::Duration;
///
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     let dwell = 36;
///     sigprof::scope!(
///         "frame",
///         budget = Duration::from_millis(1),
///         detail = move || format!("dwell {dwell}"),
///     );
///     sigprof::scope!("read", category = Wait);
///     std::thread::sleep(Duration::from_millis(2));
/// })?;
/// let late = &profile.row("frame").unwrap().worst_overruns()[0];
/// assert_eq!((&*late.detail, &*late.parts[0].label.name), ("dwell 36", "read"));
/// # Ok::<(), sigprof::Error>(())
/// ```
///
/// # When a detail is made
///
/// A closure that borrows runs as the scope opens, which leaves the block free to change what it
/// borrowed. A `move` closure can wait for the end of the scope instead. It then runs only if the
/// call outlasted the trace's [granularity](crate::Config::granularity), or is one of the worst
/// overruns.
///
/// A closure may open scopes. If it panics, the detail is dropped and counted.
#[macro_export]
macro_rules! scope {
    ($($arguments:tt)*) => {
        let _scope = $crate::__call!(scope; $($arguments)*);
    };
}

/// Marks a moment: a point in a trace, and a count of calls in the totals.
///
/// It takes the arguments of [`scope!`], of which a budget does nothing.
///
/// ```
/// # use sigprof_core as sigprof;
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     for pulse in [7, 19] {
///         sigprof::instant!("overrun", detail = || format!("pulse {pulse}"));
///     }
/// })?;
/// assert_eq!(profile.row("overrun").unwrap().calls(), 2);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[macro_export]
macro_rules! instant {
    ($($arguments:tt)*) => {{
        $crate::__call!(instant; $($arguments)*);
    }};
}

/// Notes the present value of something that varies, such as the depth of a queue.
///
/// The profile keeps the least, most and last value and the mean over time, and a trace keeps every
/// value. The name is anything that gives a `&str`, and the value any number. Neither is evaluated
/// while profiling is off. Gauges are switched on and off with the category `User`.
///
/// ```
/// # use sigprof_core as sigprof;
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     for depth in [3_usize, 8, 1] {
///         sigprof::gauge!("queue", depth);
///     }
/// })?;
/// let queue = &profile.gauges[0];
/// assert_eq!((queue.least, queue.most, queue.last), (1.0, 8.0, 1.0));
/// # Ok::<(), sigprof::Error>(())
/// ```
#[macro_export]
macro_rules! gauge {
    ($name:expr, $value:expr $(,)?) => {
        if $crate::internal::expansion::is_on($crate::Category::User) {
            $crate::set_gauge(
                ::core::convert::AsRef::<str>::as_ref(&$name),
                $crate::internal::expansion::GaugeValue::to_f64(&$value),
            );
        }
    };
}

/// Takes the name off the arguments, as a fixed name and perhaps one that is made at run time.
#[doc(hidden)]
#[macro_export]
macro_rules! __call {
    ($kind:ident; $($key:ident = $($options:tt)*)?) => {
        $crate::__call!(@named $kind
            (|| { struct Here; $crate::internal::expansion::function_name::<Here>() })
            (Macro)
            $($key = $($options)*)?)
    };
    ($kind:ident; $name:literal $(, $($options:tt)*)?) => {
        $crate::__call!(@named $kind (|| $name) (Macro) $($($options)*)?)
    };
    ($kind:ident; $name:expr $(, $($options:tt)*)?) => {
        $crate::__call!(@named $kind (|| "")
            (MacroNamed ::core::convert::AsRef::<str>::as_ref(&$name))
            $($($options)*)?)
    };
    (@named $kind:ident $fixed_name:tt $naming:tt $($options:tt)*) => {
        $crate::__options!([$kind $fixed_name $naming] User ("") []
            (::core::option::Option::None) []; $($options)*)
    };
}

/// Moves each option into its place (category, shape, counts, budget, detail), then makes the call.
#[doc(hidden)]
#[macro_export]
macro_rules! __options {
    ($head:tt $c:tt $s:tt $n:tt $t:tt $d:tt; category = $value:ident $(, $($rest:tt)*)?) => {
        $crate::__options!($head $value $s $n $t $d; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $n:tt $t:tt $d:tt; shape = ($($value:tt)*) $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c ($($value)*) $n $t $d; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $n:tt $t:tt $d:tt; shape = $value:literal $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c ($value) $n $t $d; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $n:tt $t:tt $d:tt; budget = $value:expr $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c $s $n (::core::option::Option::Some($value)) $d; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $n:tt $t:tt $d:tt; detail = move || $body:expr $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c $s $n $t [owning move || $body]; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $n:tt $t:tt $d:tt; detail = $value:expr $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c $s $n $t [borrowing $value]; $($($rest)*)?)
    };
    // Any other key is a count, which the table of metrics must know.
    ($head:tt $c:tt $s:tt [$($n:tt)*] $t:tt $d:tt; $key:ident = $value:expr $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c $s [$($n)* ($key $value)] $t $d; $($($rest)*)?)
    };
    ([$kind:ident ($fixed_name:expr) ($naming:ident $($name:expr)?)] $category:ident
     ($format:literal $(, $arg:expr)* $(,)?) [$(($key:ident $count:expr))*] ($budget:expr)
     [$($detail:tt)*];) => {
        if $crate::internal::expansion::is_on($crate::Category::$category) {
            #[allow(unused_imports)]
            use $crate::internal::expansion::IntoCount as _;
            static __SIGPROF_SITE: $crate::internal::expansion::MacroSite = $crate::internal::expansion::MacroSite {
                name: $fixed_name,
                // `concat!` forbids captured variables, which the look-up would not know of.
                write_shape: |out, _args| out.write_fmt(::core::format_args!(
                    ::core::concat!($format),
                    $({ ::core::stringify!($arg); _args.next().ok_or(::core::fmt::Error)? }),*
                )),
            };
            $crate::__record!($kind $crate::internal::expansion::NewCall {
                naming: $crate::internal::expansion::Naming::$naming(&__SIGPROF_SITE $(, $name)?),
                category: $crate::Category::$category,
                shape: [$($crate::internal::expansion::ShapeArg::from($arg)),*],
                counts: $crate::internal::Counts::ZERO$(.with(
                    $crate::__count_named!($key),
                    $crate::internal::expansion::Count($count).into_count(),
                ))*,
                budget: $budget,
            }, $($detail)*)
        } else {
            ::core::option::Option::None
        }
    };
    ($head:tt $c:tt $s:tt $n:tt $t:tt $d:tt; $($rest:tt)+) => {
        ::core::compile_error!($crate::__unexpected!($($rest)+))
    };
}

/// The metric of a count's key. An unknown key is an error as the program is compiled.
#[doc(hidden)]
#[macro_export]
macro_rules! __count_named {
    ($key:ident) => {{
        const METRIC: $crate::model::Metric =
            $crate::internal::Counts::metric_named(::core::stringify!($key).as_bytes())
                .expect($crate::__unexpected!($key));
        METRIC
    }};
}

/// The message for an option that a scope does not take.
#[doc(hidden)]
#[macro_export]
macro_rules! __unexpected {
    ($($found:tt)+) => {
        ::core::concat!(
            "expected a count such as `ops = N`, `shape = (\"format\", args…)`, `category = Name`, ",
            "`budget = duration` or `detail = || text`, found `",
            ::core::stringify!($($found)+),
            "`"
        )
    };
}

/// Picks the function for the kind of event and of detail.
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    (scope $call:expr,) => {
        $crate::internal::expansion::ScopeGuard::enter($call)
    };
    (scope $call:expr, borrowing $detail:expr) => {
        $crate::internal::expansion::ScopeGuard::enter_with($call, $detail)
    };
    (scope $call:expr, owning $detail:expr) => {
        $crate::internal::expansion::DescribedGuard::enter($call, $detail)
    };
    (instant $call:expr,) => {
        $crate::internal::expansion::instant($call, || "")
    };
    (instant $call:expr, $capture:ident $detail:expr) => {
        $crate::internal::expansion::instant($call, $detail)
    };
}
