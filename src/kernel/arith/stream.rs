//! Writing around the cache. An ordinary store first reads the line that it overwrites, which for a result far
//! larger than the cache is a third of the memory traffic of `a+b`.

#![allow(unsafe_code)]

/// From this many bytes a result is streamed.
pub const STREAMED: usize = 24 << 20;

/// Copies `from` to `out`, which is as long. Call [`finish`] before the thread hands `out` on.
#[cfg(target_arch = "x86_64")]
pub fn copy(from: &[u8], out: &mut [u8]) {
    use std::arch::x86_64::{__m128i, __m256i, _mm_stream_si128, _mm256_stream_si256};
    #[inline(always)]
    fn in_lanes<Lane: bytemuck::Pod>(from: &[u8], out: &mut [u8], store: impl Fn(&mut Lane, Lane)) {
        let (head, lanes, tail) = bytemuck::pod_align_to_mut::<u8, Lane>(out);
        let (start, rest) = from.split_at(head.len());
        let (middle, end) = rest.split_at(size_of_val(lanes));
        for (lane, bytes) in lanes.iter_mut().zip(middle.chunks_exact(size_of::<Lane>())) {
            store(lane, bytemuck::pod_read_unaligned(bytes));
        }
        if !start.is_empty() || !end.is_empty() {
            head.copy_from_slice(start);
            tail.copy_from_slice(end);
        }
    }
    fearless_simd::kernel!(
        fn widely(token: Avx2, from: &[u8], out: &mut [u8]) {
            // SAFETY: as below.
            in_lanes::<__m256i>(from, out, |lane, bytes| unsafe { _mm256_stream_si256(lane, bytes) });
        }
    );
    match crate::kernel::simd::Token::avx2() {
        Some(token) => widely(token, from, out),
        // SAFETY: `lane` is writable and aligned; the caller fences before it is read.
        None => in_lanes::<__m128i>(from, out, |lane, bytes| unsafe { _mm_stream_si128(lane, bytes) }),
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub fn copy(from: &[u8], out: &mut [u8]) {
    out.copy_from_slice(from);
}

/// Makes this thread's streamed writes visible like ordinary ones.
pub fn finish() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of every x86-64 processor.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}
