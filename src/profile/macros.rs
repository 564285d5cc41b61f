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
/// | `ops`, `bytes` | This call's arithmetic operations and bytes moved, of any number type. |
/// | `shape` | `("format", args…)`, with up to six integers, `char`s, `bool`s or `&'static str`s. Each shape has its own row, and is formatted once. |
/// | `category` | The name of a [`Category`](crate::Category); `User` by default. |
/// | `detail` | A closure that gives text about this call. It runs only for a trace. |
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
/// # Details and granularity
///
/// A closure that borrows runs as the scope opens, which leaves the block free to change what it
/// borrowed. With a [granularity](crate::Config::granularity), a `move` closure waits for the end
/// of the scope instead, and runs only if the call was long enough to keep.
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
/// It takes the arguments of [`scope!`].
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

/// Takes the name off the arguments, as a fixed name and a run-time one of which one is `None`.
#[doc(hidden)]
#[macro_export]
macro_rules! __call {
    ($kind:ident; $($key:ident = $($options:tt)*)?) => {
        $crate::__call!(@named $kind
            (|| { struct Here; $crate::__private::function_name::<Here>() })
            (::core::option::Option::None)
            $($key = $($options)*)?)
    };
    ($kind:ident; $name:literal $(, $($options:tt)*)?) => {
        $crate::__call!(@named $kind (|| $name) (::core::option::Option::None) $($($options)*)?)
    };
    ($kind:ident; $name:expr $(, $($options:tt)*)?) => {
        $crate::__call!(@named $kind (|| "")
            (::core::option::Option::Some(::core::convert::AsRef::<str>::as_ref(&$name)))
            $($($options)*)?)
    };
    (@named $kind:ident $fixed_name:tt $name:tt $($options:tt)*) => {
        $crate::__options!([$kind $fixed_name $name] User ("") 0 0 []; $($options)*)
    };
}

/// Moves each option into its place (category, shape, ops, bytes, detail), then makes the call.
#[doc(hidden)]
#[macro_export]
macro_rules! __options {
    ($head:tt $c:tt $s:tt $o:tt $b:tt $d:tt; category = $value:ident $(, $($rest:tt)*)?) => {
        $crate::__options!($head $value $s $o $b $d; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $o:tt $b:tt $d:tt; shape = ($($value:tt)*) $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c ($($value)*) $o $b $d; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $o:tt $b:tt $d:tt; shape = $value:literal $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c ($value) $o $b $d; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $o:tt $b:tt $d:tt; ops = $value:expr $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c $s $value $b $d; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $o:tt $b:tt $d:tt; bytes = $value:expr $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c $s $o $value $d; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $o:tt $b:tt $d:tt; detail = move || $body:expr $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c $s $o $b [owning move || $body]; $($($rest)*)?)
    };
    ($head:tt $c:tt $s:tt $o:tt $b:tt $d:tt; detail = $value:expr $(, $($rest:tt)*)?) => {
        $crate::__options!($head $c $s $o $b [borrowing $value]; $($($rest)*)?)
    };
    ([$kind:ident ($fixed_name:expr) ($name:expr)] $category:ident
     ($format:literal $(, $arg:expr)* $(,)?) $ops:tt $bytes:tt [$($detail:tt)*];) => {
        if $crate::__private::is_on($crate::Category::$category) {
            #[allow(unused_imports)]
            use $crate::__private::IntoCount as _;
            static __SIGPROF_SITE: $crate::__private::Site = $crate::__private::Site {
                name: $fixed_name,
                // `concat!` forbids captured variables, which the look-up would not know of.
                write_shape: |out, _args| out.write_fmt(::core::format_args!(
                    ::core::concat!($format),
                    $({ ::core::stringify!($arg); _args.next().ok_or(::core::fmt::Error)? }),*
                )),
            };
            $crate::__record!($kind $crate::__private::Call {
                site: &__SIGPROF_SITE,
                name: $name,
                category: $crate::Category::$category,
                shape: [$($crate::__private::ShapeArg::from($arg)),*],
                ops: $crate::__private::Count($ops).into_count(),
                bytes: $crate::__private::Count($bytes).into_count(),
            }, $($detail)*)
        } else {
            ::core::option::Option::None
        }
    };
    ($head:tt $c:tt $s:tt $o:tt $b:tt $d:tt; $($rest:tt)+) => {
        ::core::compile_error!(::core::concat!(
            "expected `ops = N`, `bytes = N`, `shape = (\"format\", args…)`, `category = Name` or ",
            "`detail = || text`, found `", ::core::stringify!($($rest)+), "`"
        ))
    };
}

/// Picks the function for the kind of event and of detail.
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    (scope $call:expr,) => {
        $crate::__private::Scope::enter($call)
    };
    (scope $call:expr, borrowing $detail:expr) => {
        $crate::__private::Scope::enter_with($call, $detail)
    };
    (scope $call:expr, owning $detail:expr) => {
        $crate::__private::DescribedScope::enter($call, $detail)
    };
    (instant $call:expr,) => {
        $crate::__private::instant($call, || "")
    };
    (instant $call:expr, $capture:ident $detail:expr) => {
        $crate::__private::instant($call, $detail)
    };
}
