// {"layers": 1, "causal": false, "options": "", "copies": false}
#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map3 = affine_map<(d0, d1, d2, d3) -> ()>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<2x2x24x16xf16>, %arg1: tensor<2x2x24x16xf16>, %arg2: tensor<2x2x24x16xf16>) -> (tensor<2x2x24x16xf16>, tensor<2x2x24xf32>) {
    %cst = arith.constant 0.000000e+00 : f32
    %c0_i64 = arith.constant 0 : i64
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_2 = arith.constant 0x7FF0000000000000 : f64
    %cst_3 = arith.constant 2.500000e-01 : f32
    %0 = tensor.empty() : tensor<2x2x16x24xf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<2x2x24x16xf16>) outs(%0 : tensor<2x2x16x24xf16>) permutation = [0, 1, 3, 2] 
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %collapsed_4 = tensor.collapse_shape %transposed [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %1 = tensor.empty() : tensor<4x24x24xf32>
    %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %3 = linalg.batch_matmul ins(%collapsed, %collapsed_4 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%2 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %4 = tensor.empty() : tensor<4x24x24xf16>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%3 : tensor<4x24x24xf32>) outs(%4 : tensor<4x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %34 = arith.truncf %in : f32 to f16
      linalg.yield %34 : f16
    } -> tensor<4x24x24xf16>
    %expanded = tensor.expand_shape %5 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %6 = tensor.empty() : tensor<2x2x24x24xf32>
    %7 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %34 = arith.extf %in : f16 to f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x24xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%7 : tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %34 = arith.mulf %in, %cst_3 : f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x24xf32>
    %9 = tensor.empty() : tensor<2x2x24xi64>
    %10 = linalg.fill ins(%c0_i64 : i64) outs(%9 : tensor<2x2x24xi64>) -> tensor<2x2x24xi64>
    %11 = tensor.empty() : tensor<2x2x24xf32>
    %12 = linalg.fill ins(%cst_0 : f32) outs(%11 : tensor<2x2x24xf32>) -> tensor<2x2x24xf32>
    %13:2 = linalg.generic {indexing_maps = [#map1, #map2, #map2], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%8 : tensor<2x2x24x24xf32>) outs(%12, %10 : tensor<2x2x24xf32>, tensor<2x2x24xi64>) {
    ^bb0(%in: f32, %out: f32, %out_10: i64):
      %34 = linalg.index 3 : index
      %35 = arith.index_cast %34 : index to i64
      %36 = arith.maximumf %in, %out : f32
      %37 = arith.cmpf ogt, %in, %out : f32
      %38 = arith.select %37, %35, %out_10 : i64
      linalg.yield %36, %38 : f32, i64
    } -> (tensor<2x2x24xf32>, tensor<2x2x24xi64>)
    %expanded_5 = tensor.expand_shape %13#0 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf32> into tensor<2x2x24x1xf32>
    %14 = tensor.empty() : tensor<2x2x24x1xf32>
    %15 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_5 : tensor<2x2x24x1xf32>) outs(%14 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %34 = math.absf %in : f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x1xf32>
    %16 = tensor.empty() : tensor<2x2x24x1xi1>
    %17 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15 : tensor<2x2x24x1xf32>) outs(%16 : tensor<2x2x24x1xi1>) {
    ^bb0(%in: f32, %out: i1):
      %34 = arith.extf %in : f32 to f64
      %35 = arith.cmpf oeq, %34, %cst_2 : f64
      linalg.yield %35 : i1
    } -> tensor<2x2x24x1xi1>
    %18 = linalg.generic {indexing_maps = [#map1, #map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%17, %cst_1, %expanded_5 : tensor<2x2x24x1xi1>, tensor<f32>, tensor<2x2x24x1xf32>) outs(%14 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: i1, %in_10: f32, %in_11: f32, %out: f32):
      %34 = arith.select %in, %in_10, %in_11 : f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x1xf32>
    %19 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%8, %18 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_10: f32, %out: f32):
      %34 = arith.subf %in, %in_10 : f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x24xf32>
    %20 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%19 : tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %34 = math.exp %in : f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x24xf32>
    %21 = linalg.fill ins(%cst : f32) outs(%14 : tensor<2x2x24x1xf32>) -> tensor<2x2x24x1xf32>
    %22 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%20 : tensor<2x2x24x24xf32>) outs(%21 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %34 = arith.addf %in, %out : f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x1xf32>
    %23 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%22 : tensor<2x2x24x1xf32>) outs(%14 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %34 = math.log %in : f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x1xf32>
    %24 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%23, %18 : tensor<2x2x24x1xf32>, tensor<2x2x24x1xf32>) outs(%14 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %in_10: f32, %out: f32):
      %34 = arith.addf %in, %in_10 : f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x1xf32>
    %25 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%8, %24 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_10: f32, %out: f32):
      %34 = arith.subf %in, %in_10 : f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x24xf32>
    %26 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%25 : tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %34 = math.exp %in : f32
      linalg.yield %34 : f32
    } -> tensor<2x2x24x24xf32>
    %27 = tensor.empty() : tensor<2x2x24x24xf16>
    %28 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%26 : tensor<2x2x24x24xf32>) outs(%27 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %34 = arith.truncf %in : f32 to f16
      linalg.yield %34 : f16
    } -> tensor<2x2x24x24xf16>
    %collapsed_6 = tensor.collapse_shape %28 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %collapsed_7 = tensor.collapse_shape %arg2 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %29 = tensor.empty() : tensor<4x24x16xf32>
    %30 = linalg.fill ins(%cst : f32) outs(%29 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %31 = linalg.batch_matmul ins(%collapsed_6, %collapsed_7 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%30 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %32 = tensor.empty() : tensor<4x24x16xf16>
    %33 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%31 : tensor<4x24x16xf32>) outs(%32 : tensor<4x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %34 = arith.truncf %in : f32 to f16
      linalg.yield %34 : f16
    } -> tensor<4x24x16xf16>
    %expanded_8 = tensor.expand_shape %33 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %collapsed_9 = tensor.collapse_shape %24 [[0], [1], [2, 3]] : tensor<2x2x24x1xf32> into tensor<2x2x24xf32>
    return %expanded_8, %collapsed_9 : tensor<2x2x24x16xf16>, tensor<2x2x24xf32>
  }
}
