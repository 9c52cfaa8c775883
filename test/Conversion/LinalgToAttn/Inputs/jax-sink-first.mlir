// {"layers": 1, "causal": false, "options": "", "copies": false}
#map = affine_map<(d0, d1, d2, d3) -> (d0, d2, d1, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map4 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d3, d2)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d2, d3, d1)>
module @jit_sink_first {
  func.func public @main(%arg0: tensor<2x24x2x16xf16>, %arg1: tensor<2x24x2x16xf16>, %arg2: tensor<2x24x2x16xf16>) -> tensor<2x24x2x16xf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFC00 : f16
    %cst_1 = arith.constant 2.500000e-01 : f16
    %cst_2 = arith.constant 0.000000e+00 : f16
    %cst_3 = arith.constant dense<1.500000e+00> : tensor<2x2x24x1xf16>
    %0 = tensor.empty() : tensor<2x2x24x16xf16>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x24x2x16xf16>) outs(%0 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x16xf16>
    %2 = tensor.empty() : tensor<2x2x16x24xf16>
    %3 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %collapsed = tensor.collapse_shape %1 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %collapsed_4 = tensor.collapse_shape %3 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %4 = tensor.empty() : tensor<4x24x24xf16>
    %5 = linalg.fill ins(%cst_2 : f16) outs(%4 : tensor<4x24x24xf16>) -> tensor<4x24x24xf16>
    %6 = linalg.batch_matmul ins(%collapsed, %collapsed_4 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%5 : tensor<4x24x24xf16>) -> tensor<4x24x24xf16>
    %expanded = tensor.expand_shape %6 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %7 = tensor.empty() : tensor<2x2x24x24xf16>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %31 = arith.mulf %in, %cst_1 : f16
      linalg.yield %31 : f16
    } -> tensor<2x2x24x24xf16>
    %9 = tensor.empty() : tensor<2x2x24x25xf16>
    %inserted_slice = tensor.insert_slice %cst_3 into %9[0, 0, 0, 0] [2, 2, 24, 1] [1, 1, 1, 1] : tensor<2x2x24x1xf16> into tensor<2x2x24x25xf16>
    %inserted_slice_5 = tensor.insert_slice %8 into %inserted_slice[0, 0, 0, 1] [2, 2, 24, 24] [1, 1, 1, 1] : tensor<2x2x24x24xf16> into tensor<2x2x24x25xf16>
    %10 = tensor.empty() : tensor<2x2x24xf16>
    %11 = linalg.fill ins(%cst_0 : f16) outs(%10 : tensor<2x2x24xf16>) -> tensor<2x2x24xf16>
    %12 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%inserted_slice_5 : tensor<2x2x24x25xf16>) outs(%11 : tensor<2x2x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %31 = arith.maximumf %out, %in : f16
      linalg.yield %31 : f16
    } -> tensor<2x2x24xf16>
    %13 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%12 : tensor<2x2x24xf16>) outs(%9 : tensor<2x2x24x25xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x25xf16>
    %14 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%inserted_slice_5, %13 : tensor<2x2x24x25xf16>, tensor<2x2x24x25xf16>) outs(%9 : tensor<2x2x24x25xf16>) {
    ^bb0(%in: f16, %in_10: f16, %out: f16):
      %31 = arith.subf %in, %in_10 : f16
      linalg.yield %31 : f16
    } -> tensor<2x2x24x25xf16>
    %15 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14 : tensor<2x2x24x25xf16>) outs(%9 : tensor<2x2x24x25xf16>) {
    ^bb0(%in: f16, %out: f16):
      %31 = math.exp %in : f16
      linalg.yield %31 : f16
    } -> tensor<2x2x24x25xf16>
    %16 = tensor.empty() : tensor<2x2x24x25xf32>
    %17 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15 : tensor<2x2x24x25xf16>) outs(%16 : tensor<2x2x24x25xf32>) {
    ^bb0(%in: f16, %out: f32):
      %31 = arith.extf %in : f16 to f32
      linalg.yield %31 : f32
    } -> tensor<2x2x24x25xf32>
    %18 = tensor.empty() : tensor<2x2x24xf32>
    %19 = linalg.fill ins(%cst : f32) outs(%18 : tensor<2x2x24xf32>) -> tensor<2x2x24xf32>
    %20 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%17 : tensor<2x2x24x25xf32>) outs(%19 : tensor<2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %31 = arith.addf %out, %in : f32
      linalg.yield %31 : f32
    } -> tensor<2x2x24xf32>
    %21 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%20 : tensor<2x2x24xf32>) outs(%10 : tensor<2x2x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %31 = arith.truncf %in : f32 to f16
      linalg.yield %31 : f16
    } -> tensor<2x2x24xf16>
    %expanded_6 = tensor.expand_shape %21 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf16> into tensor<2x2x24x1xf16>
    %22 = linalg.generic {indexing_maps = [#map5, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_6 : tensor<2x2x24x1xf16>) outs(%9 : tensor<2x2x24x25xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x25xf16>
    %23 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15, %22 : tensor<2x2x24x25xf16>, tensor<2x2x24x25xf16>) outs(%9 : tensor<2x2x24x25xf16>) {
    ^bb0(%in: f16, %in_10: f16, %out: f16):
      %31 = arith.divf %in, %in_10 : f16
      linalg.yield %31 : f16
    } -> tensor<2x2x24x25xf16>
    %extracted_slice = tensor.extract_slice %23[0, 0, 0, 1] [2, 2, 24, 24] [1, 1, 1, 1] : tensor<2x2x24x25xf16> to tensor<2x2x24x24xf16>
    %24 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %25 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%extracted_slice : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %collapsed_7 = tensor.collapse_shape %24 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %collapsed_8 = tensor.collapse_shape %25 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %26 = tensor.empty() : tensor<4x16x24xf16>
    %27 = linalg.fill ins(%cst_2 : f16) outs(%26 : tensor<4x16x24xf16>) -> tensor<4x16x24xf16>
    %28 = linalg.batch_matmul ins(%collapsed_7, %collapsed_8 : tensor<4x16x24xf16>, tensor<4x24x24xf16>) outs(%27 : tensor<4x16x24xf16>) -> tensor<4x16x24xf16>
    %expanded_9 = tensor.expand_shape %28 [[0, 1], [2], [3]] output_shape [2, 2, 16, 24] : tensor<4x16x24xf16> into tensor<2x2x16x24xf16>
    %29 = tensor.empty() : tensor<2x24x2x16xf16>
    %30 = linalg.generic {indexing_maps = [#map7, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_9 : tensor<2x2x16x24xf16>) outs(%29 : tensor<2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x24x2x16xf16>
    return %30 : tensor<2x24x2x16xf16>
  }
}

