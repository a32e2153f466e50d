//! Picks the widest vector instructions at run time.

/// Compiles `body` once for each SIMD level and runs the best: `vectorized!(body)` for plain loops, or
/// `vectorized!(simd => body)` to have a `fearless_simd::Simd` token.
///
/// The body is a closure, and only what is inlined into it gains, so what it calls must be `#[inline(always)]`.
/// Unlike `fearless_simd::dispatch!` it skips SSE4.2, which would add a third to the build for few machines.
#[cfg(target_arch = "x86_64")]
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {{
        use fearless_simd::Simd as _;
        use $crate::kernel::simd::Token;
        match Token::best() {
            Token::Avx512($simd) => $simd.vectorize(#[inline(always)] || $body),
            Token::Avx2($simd) => $simd.vectorize(#[inline(always)] || $body),
            Token::Baseline($simd) => $simd.vectorize(#[inline(always)] || $body),
        }
    }};
    ($body:expr) => {
        $crate::kernel::simd::vectorized!(_simd => $body)
    };
}

#[cfg(not(target_arch = "x86_64"))]
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $body)
    };
    ($body:expr) => {
        $crate::kernel::simd::vectorized!(_simd => $body)
    };
}

pub(crate) use vectorized;

/// Proof that the processor has a level's instructions.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub enum Token {
    Baseline(fearless_simd::Sse2),
    Avx2(fearless_simd::Avx2),
    Avx512(fearless_simd::Avx512),
}

#[cfg(target_arch = "x86_64")]
impl Token {
    /// For the few loops that need an instruction by name.
    #[inline(always)]
    pub fn avx2() -> Option<fearless_simd::Avx2> {
        match Self::best() {
            Self::Baseline(_) => None,
            Self::Avx2(token) => Some(token),
            Self::Avx512(_) => fearless_simd::Level::new().as_avx2(),
        }
    }

    #[inline(always)]
    pub fn best() -> Self {
        /// The best token within each limit.
        static WITHIN: std::sync::LazyLock<[Token; 3]> = std::sync::LazyLock::new(|| {
            let level = fearless_simd::Level::new();
            let baseline = Token::Baseline(level.as_sse2().expect("every x86-64 processor has SSE2"));
            let avx2 = level.as_avx2().map_or(baseline, Token::Avx2);
            [baseline, avx2, level.as_avx512().map_or(avx2, Token::Avx512)]
        });
        WITHIN[crate::runtime::tuning::simd_limit() as usize]
    }
}
