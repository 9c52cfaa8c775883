// A learned bias for each head and each distance from -128 to 128.

!t = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %table: tensor<?x257xf32>) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) score {
  ^bb0(%product: f32):
    %h = attn.index 1
    %i = attn.index 2
    %j = attn.index 3
    %c0 = arith.constant 0 : index
    %c128 = arith.constant 128 : index
    %c256 = arith.constant 256 : index
    %offset = arith.subi %j, %i : index
    %centred = arith.addi %offset, %c128 : index
    %raised = arith.maxsi %centred, %c0 : index
    %entry = arith.minsi %raised, %c256 : index
    %bias = tensor.extract %table[%h, %entry] : tensor<?x257xf32>
    %scale = arith.constant 0.088388346 : f32
    %score = arith.mulf %product, %scale : f32
    %biased = arith.addf %score, %bias : f32
    attn.yield %biased : f32
  }
  return %o : !t
}
