// RUN: fa3-opt %s --split-input-file --verify-diagnostics

!t = tensor<?x?x2x64xf16>
!n = tensor<?xi32>
func.func @no_tables(%x: !t, %n: !n) {
  // expected-error @below {{needs rotary tables for interleaved, positions or a query}}
  %0:3 = attn.append ins(%x, %x : !t, !t) lengths(%n : !n) interleaved
      outs(%x, %x, %n : !t, !t, !n) -> !t, !t, !n
  return
}

// -----

!t = tensor<?x?x2x64xf16>
!n = tensor<?xi32>
!angles = tensor<?x16xf32>
func.func @no_place_for_the_query(%x: !t, %n: !n, %a: !angles) {
  // expected-error @below {{needs a query and a fourth output together}}
  %0:3 = attn.append ins(%x, %x : !t, !t) lengths(%n : !n) rotary(%a, %a : !angles, !angles)
      query(%x : !t) outs(%x, %x, %n : !t, !t, !n) -> !t, !t, !n
  return
}

// -----

!t = tensor<?x?x2x64xf16>
!other = tensor<?x?x3x64xf16>
!n = tensor<?xi32>
func.func @other_heads(%x: !other, %cache: !t, %n: !n) {
  // expected-error @below {{size}}
  %0:3 = attn.append ins(%x, %x : !other, !other) lengths(%n : !n)
      outs(%cache, %cache, %n : !t, !t, !n) -> !t, !t, !n
  return
}

// -----

!t = tensor<?x?x2x64xf16>
!n = tensor<?xi32>
func.func @scales_of_a_wide_cache(%x: !t, %n: !n, %scales: tensor<?x2xf32>) {
  // expected-error @below {{can convert and scale tokens only from wider floats to caches of 8-bit ones}}
  %0:3 = attn.append ins(%x, %x : !t, !t) lengths(%n : !n) key_scales(%scales : tensor<?x2xf32>)
      outs(%x, %x, %n : !t, !t, !n) -> !t, !t, !n
  return
}
