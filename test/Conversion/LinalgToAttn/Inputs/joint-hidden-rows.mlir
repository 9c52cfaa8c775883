// {"layers": 1, "causal": false, "options": "", "copies": true, "backward": 1}
#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d1, d2, d3)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<2x2x24x16xf16>, %arg1: tensor<2x2x24x16xf16>, %arg2: tensor<2x2x24x16xf16>, %arg3: tensor<2x24x24xf32>, %arg4: tensor<2x2x24x16xf16>) -> (tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>) {
    %cst = arith.constant 0.000000e+00 : f32
    %c0_i64 = arith.constant 0 : i64
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant 2.500000e-01 : f32
    %0 = tensor.empty() : tensor<2x2x16x24xf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<2x2x24x16xf16>) outs(%0 : tensor<2x2x16x24xf16>) permutation = [0, 1, 3, 2] 
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %collapsed_2 = tensor.collapse_shape %transposed [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %1 = tensor.empty() : tensor<4x24x24xf32>
    %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %3 = linalg.batch_matmul ins(%collapsed, %collapsed_2 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%2 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %4 = tensor.empty() : tensor<4x24x24xf16>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%3 : tensor<4x24x24xf32>) outs(%4 : tensor<4x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %47 = arith.truncf %in : f32 to f16
      linalg.yield %47 : f16
    } -> tensor<4x24x24xf16>
    %expanded = tensor.expand_shape %5 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %6 = tensor.empty() : tensor<2x2x24x24xf32>
    %7 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %47 = arith.extf %in : f16 to f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%7 : tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %47 = arith.mulf %in, %cst_1 : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %9 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%8, %arg3 : tensor<2x2x24x24xf32>, tensor<2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_18: f32, %out: f32):
      %47 = arith.addf %in, %in_18 : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %10 = tensor.empty() : tensor<2x2x24xi64>
    %11 = linalg.fill ins(%c0_i64 : i64) outs(%10 : tensor<2x2x24xi64>) -> tensor<2x2x24xi64>
    %12 = tensor.empty() : tensor<2x2x24xf32>
    %13 = linalg.fill ins(%cst_0 : f32) outs(%12 : tensor<2x2x24xf32>) -> tensor<2x2x24xf32>
    %14:2 = linalg.generic {indexing_maps = [#map1, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%9 : tensor<2x2x24x24xf32>) outs(%13, %11 : tensor<2x2x24xf32>, tensor<2x2x24xi64>) {
    ^bb0(%in: f32, %out: f32, %out_18: i64):
      %47 = linalg.index 3 : index
      %48 = arith.index_cast %47 : index to i64
      %49 = arith.maximumf %in, %out : f32
      %50 = arith.cmpf ogt, %in, %out : f32
      %51 = arith.select %50, %48, %out_18 : i64
      linalg.yield %49, %51 : f32, i64
    } -> (tensor<2x2x24xf32>, tensor<2x2x24xi64>)
    %expanded_3 = tensor.expand_shape %14#0 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf32> into tensor<2x2x24x1xf32>
    %15 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%9, %expanded_3 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_18: f32, %out: f32):
      %47 = arith.subf %in, %in_18 : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %16 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15 : tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %47 = math.exp %in : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %17 = tensor.empty() : tensor<2x2x24x1xf32>
    %18 = linalg.fill ins(%cst : f32) outs(%17 : tensor<2x2x24x1xf32>) -> tensor<2x2x24x1xf32>
    %19 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%16 : tensor<2x2x24x24xf32>) outs(%18 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %47 = arith.addf %in, %out : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x1xf32>
    %20 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%16, %19 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_18: f32, %out: f32):
      %47 = arith.divf %in, %in_18 : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %21 = tensor.empty() : tensor<2x2x24x24xf16>
    %22 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20 : tensor<2x2x24x24xf32>) outs(%21 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %47 = arith.truncf %in : f32 to f16
      linalg.yield %47 : f16
    } -> tensor<2x2x24x24xf16>
    %collapsed_4 = tensor.collapse_shape %22 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %collapsed_5 = tensor.collapse_shape %arg2 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %23 = tensor.empty() : tensor<4x24x16xf32>
    %24 = linalg.fill ins(%cst : f32) outs(%23 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %25 = linalg.batch_matmul ins(%collapsed_4, %collapsed_5 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%24 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %26 = tensor.empty() : tensor<4x24x16xf16>
    %27 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%25 : tensor<4x24x16xf32>) outs(%26 : tensor<4x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %47 = arith.truncf %in : f32 to f16
      linalg.yield %47 : f16
    } -> tensor<4x24x16xf16>
    %expanded_6 = tensor.expand_shape %27 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %collapsed_7 = tensor.collapse_shape %arg4 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %transposed_8 = linalg.transpose ins(%collapsed_4 : tensor<4x24x24xf16>) outs(%4 : tensor<4x24x24xf16>) permutation = [0, 2, 1] 
    %28 = linalg.batch_matmul ins(%transposed_8, %collapsed_7 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%24 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %29 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%28 : tensor<4x24x16xf32>) outs(%26 : tensor<4x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %47 = arith.truncf %in : f32 to f16
      linalg.yield %47 : f16
    } -> tensor<4x24x16xf16>
    %30 = tensor.empty() : tensor<4x16x24xf16>
    %transposed_9 = linalg.transpose ins(%collapsed_5 : tensor<4x24x16xf16>) outs(%30 : tensor<4x16x24xf16>) permutation = [0, 2, 1] 
    %31 = linalg.batch_matmul ins(%collapsed_7, %transposed_9 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%2 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %32 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%31 : tensor<4x24x24xf32>) outs(%4 : tensor<4x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %47 = arith.truncf %in : f32 to f16
      linalg.yield %47 : f16
    } -> tensor<4x24x24xf16>
    %expanded_10 = tensor.expand_shape %29 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %expanded_11 = tensor.expand_shape %32 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %33 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_11 : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %47 = arith.extf %in : f16 to f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %34 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%33, %20 : tensor<2x2x24x24xf32>, tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_18: f32, %out: f32):
      %47 = arith.mulf %in, %in_18 : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %35 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%34 : tensor<2x2x24x24xf32>) outs(%18 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %47 = arith.addf %in, %out : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x1xf32>
    %36 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20, %35 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_18: f32, %out: f32):
      %47 = arith.mulf %in, %in_18 : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %37 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%34, %36 : tensor<2x2x24x24xf32>, tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_18: f32, %out: f32):
      %47 = arith.subf %in, %in_18 : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %38 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%37 : tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %47 = arith.mulf %in, %cst_1 : f32
      linalg.yield %47 : f32
    } -> tensor<2x2x24x24xf32>
    %39 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%38 : tensor<2x2x24x24xf32>) outs(%21 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %47 = arith.truncf %in : f32 to f16
      linalg.yield %47 : f16
    } -> tensor<2x2x24x24xf16>
    %collapsed_12 = tensor.collapse_shape %39 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %transposed_13 = linalg.transpose ins(%collapsed : tensor<4x24x16xf16>) outs(%30 : tensor<4x16x24xf16>) permutation = [0, 2, 1] 
    %40 = tensor.empty() : tensor<4x16x24xf32>
    %41 = linalg.fill ins(%cst : f32) outs(%40 : tensor<4x16x24xf32>) -> tensor<4x16x24xf32>
    %42 = linalg.batch_matmul ins(%transposed_13, %collapsed_12 : tensor<4x16x24xf16>, tensor<4x24x24xf16>) outs(%41 : tensor<4x16x24xf32>) -> tensor<4x16x24xf32>
    %43 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%42 : tensor<4x16x24xf32>) outs(%30 : tensor<4x16x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %47 = arith.truncf %in : f32 to f16
      linalg.yield %47 : f16
    } -> tensor<4x16x24xf16>
    %transposed_14 = linalg.transpose ins(%collapsed_2 : tensor<4x16x24xf16>) outs(%26 : tensor<4x24x16xf16>) permutation = [0, 2, 1] 
    %44 = linalg.batch_matmul ins(%collapsed_12, %transposed_14 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%24 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %45 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%44 : tensor<4x24x16xf32>) outs(%26 : tensor<4x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %47 = arith.truncf %in : f32 to f16
      linalg.yield %47 : f16
    } -> tensor<4x24x16xf16>
    %expanded_15 = tensor.expand_shape %43 [[0, 1], [2], [3]] output_shape [2, 2, 16, 24] : tensor<4x16x24xf16> into tensor<2x2x16x24xf16>
    %expanded_16 = tensor.expand_shape %45 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %46 = tensor.empty() : tensor<2x2x24x16xf16>
    %transposed_17 = linalg.transpose ins(%expanded_15 : tensor<2x2x16x24xf16>) outs(%46 : tensor<2x2x24x16xf16>) permutation = [0, 1, 3, 2] 
    return %expanded_6, %expanded_16, %transposed_17, %expanded_10 : tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>
  }
}
