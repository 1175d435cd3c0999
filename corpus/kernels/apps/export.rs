/// Exports a function on slices as `name(out, a, b, n)`. Each slice is a whole buffer of the benchmark.
/// The compiler does not know their lengths, so indexing is checked as it is in an application.
macro_rules! kernels {
    ($(fn $name:ident($out:ident: &mut [$o:ty], $a:ident: &[$x:ty], $b:ident: &[$y:ty], $n:ident: usize) $body:block)*) => {$(
        #[no_mangle]
        pub extern "C" fn $name(
            $out: &mut [$o; BUFFER_BYTES / size_of::<$o>()],
            $a: &[$x; BUFFER_BYTES / size_of::<$x>()],
            $b: &[$y; BUFFER_BYTES / size_of::<$y>()],
            $n: usize,
        ) {
            let lengths = std::hint::black_box([$out.len(), $a.len(), $b.len()]);
            let ($out, $a, $b) = (&mut $out[..lengths[0]], &$a[..lengths[1]], &$b[..lengths[2]]);
            $body
        }
    )*};
}

const BUFFER_BYTES: usize = 32768;
