// {"layers": 1, "causal": false, "options": "", "copies": false, "backward": 1}
#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d3, d4)>
#map2 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map5 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, 0, d3, d4)>
module {
  func.func @main(%arg0: tensor<2x4x24x16xf16>, %arg1: tensor<2x2x24x16xf16>, %arg2: tensor<2x2x24x16xf16>, %arg3: tensor<2x4x24x16xf16>) -> (tensor<2x4x24x16xf16>, tensor<2x4x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>) {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<2x4x24x24xf32>
    %cst_2 = arith.constant 0xFFF0000000000000 : f64
    %cst_3 = arith.constant 5.000000e-01 : f32
    %0 = tensor.empty() : tensor<2x4x24x16xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x4x24x16xf16>) outs(%0 : tensor<2x4x24x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %58 = arith.extf %in : f16 to f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x16xf32>
    %2 = tensor.empty() : tensor<2x2x24x16xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x2x24x16xf16>) outs(%2 : tensor<2x2x24x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %58 = arith.extf %in : f16 to f32
      linalg.yield %58 : f32
    } -> tensor<2x2x24x16xf32>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x2x24x16xf16>) outs(%2 : tensor<2x2x24x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %58 = arith.extf %in : f16 to f32
      linalg.yield %58 : f32
    } -> tensor<2x2x24x16xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1 : tensor<2x4x24x16xf32>) outs(%0 : tensor<2x4x24x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %58 = arith.mulf %in, %cst_3 : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x16xf32>
    %6 = tensor.empty() : tensor<2x2x2x24x16xf32>
    %7 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%3 : tensor<2x2x24x16xf32>) outs(%6 : tensor<2x2x2x24x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x2x24x16xf32>
    %collapsed = tensor.collapse_shape %7 [[0], [1, 2], [3], [4]] : tensor<2x2x2x24x16xf32> into tensor<2x4x24x16xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%4 : tensor<2x2x24x16xf32>) outs(%6 : tensor<2x2x2x24x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x2x24x16xf32>
    %9 = tensor.empty() : tensor<2x4x16x24xf32>
    %transposed = linalg.transpose ins(%collapsed : tensor<2x4x24x16xf32>) outs(%9 : tensor<2x4x16x24xf32>) permutation = [0, 1, 3, 2] 
    %10 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed : tensor<2x4x16x24xf32>) outs(%9 : tensor<2x4x16x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %58 = arith.mulf %in, %cst_3 : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x16x24xf32>
    %collapsed_4 = tensor.collapse_shape %5 [[0, 1], [2], [3]] : tensor<2x4x24x16xf32> into tensor<8x24x16xf32>
    %collapsed_5 = tensor.collapse_shape %10 [[0, 1], [2], [3]] : tensor<2x4x16x24xf32> into tensor<8x16x24xf32>
    %11 = tensor.empty() : tensor<8x24x24xf32>
    %12 = linalg.fill ins(%cst : f32) outs(%11 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %13 = linalg.batch_matmul ins(%collapsed_4, %collapsed_5 : tensor<8x24x16xf32>, tensor<8x16x24xf32>) outs(%12 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %expanded = tensor.expand_shape %13 [[0, 1], [2], [3]] output_shape [2, 4, 24, 24] : tensor<8x24x24xf32> into tensor<2x4x24x24xf32>
    %14 = tensor.empty() : tensor<2x4x24xi64>
    %15 = linalg.fill ins(%c0_i64 : i64) outs(%14 : tensor<2x4x24xi64>) -> tensor<2x4x24xi64>
    %16 = tensor.empty() : tensor<2x4x24xf32>
    %17 = linalg.fill ins(%cst_0 : f32) outs(%16 : tensor<2x4x24xf32>) -> tensor<2x4x24xf32>
    %18:2 = linalg.generic {indexing_maps = [#map, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%expanded : tensor<2x4x24x24xf32>) outs(%17, %15 : tensor<2x4x24xf32>, tensor<2x4x24xi64>) {
    ^bb0(%in: f32, %out: f32, %out_24: i64):
      %58 = linalg.index 3 : index
      %59 = arith.index_cast %58 : index to i64
      %60 = arith.maximumf %in, %out : f32
      %61 = arith.cmpf ogt, %in, %out : f32
      %62 = arith.select %61, %59, %out_24 : i64
      linalg.yield %60, %62 : f32, i64
    } -> (tensor<2x4x24xf32>, tensor<2x4x24xi64>)
    %expanded_6 = tensor.expand_shape %18#0 [[0], [1], [2, 3]] output_shape [2, 4, 24, 1] : tensor<2x4x24xf32> into tensor<2x4x24x1xf32>
    %19 = tensor.empty() : tensor<2x4x24x24xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map4, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded, %expanded_6 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%19 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %58 = arith.subf %in, %in_24 : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x24xf32>
    %21 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20 : tensor<2x4x24x24xf32>) outs(%19 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %58 = math.exp %in : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x24xf32>
    %22 = tensor.empty() : tensor<2x4x24x1xf32>
    %23 = linalg.fill ins(%cst : f32) outs(%22 : tensor<2x4x24x1xf32>) -> tensor<2x4x24x1xf32>
    %24 = linalg.generic {indexing_maps = [#map, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%21 : tensor<2x4x24x24xf32>) outs(%23 : tensor<2x4x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %58 = arith.addf %in, %out : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x1xf32>
    %25 = linalg.generic {indexing_maps = [#map, #map4, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%21, %24 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%19 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %58 = arith.divf %in, %in_24 : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x24xf32>
    %26 = tensor.empty() : tensor<2x4x24x24xi1>
    %27 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x4x24x24xf32>) outs(%26 : tensor<2x4x24x24xi1>) {
    ^bb0(%in: f32, %out: i1):
      %58 = arith.extf %in : f32 to f64
      %59 = arith.cmpf oeq, %58, %cst_2 : f64
      linalg.yield %59 : i1
    } -> tensor<2x4x24x24xi1>
    %28 = tensor.empty() : tensor<2x4x24x1xi1>
    %29 = linalg.fill ins(%true : i1) outs(%28 : tensor<2x4x24x1xi1>) -> tensor<2x4x24x1xi1>
    %30 = linalg.generic {indexing_maps = [#map, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%27 : tensor<2x4x24x24xi1>) outs(%29 : tensor<2x4x24x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %58 = arith.andi %in, %out : i1
      linalg.yield %58 : i1
    } -> tensor<2x4x24x1xi1>
    %31 = linalg.generic {indexing_maps = [#map4, #map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%30, %cst_1, %25 : tensor<2x4x24x1xi1>, tensor<2x4x24x24xf32>, tensor<2x4x24x24xf32>) outs(%19 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: i1, %in_24: f32, %in_25: f32, %out: f32):
      %58 = arith.select %in, %in_24, %in_25 : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x24xf32>
    %collapsed_7 = tensor.collapse_shape %31 [[0, 1], [2], [3]] : tensor<2x4x24x24xf32> into tensor<8x24x24xf32>
    %collapsed_8 = tensor.collapse_shape %8 [[0, 1, 2], [3], [4]] : tensor<2x2x2x24x16xf32> into tensor<8x24x16xf32>
    %32 = tensor.empty() : tensor<8x24x16xf32>
    %33 = linalg.fill ins(%cst : f32) outs(%32 : tensor<8x24x16xf32>) -> tensor<8x24x16xf32>
    %34 = linalg.batch_matmul ins(%collapsed_7, %collapsed_8 : tensor<8x24x24xf32>, tensor<8x24x16xf32>) outs(%33 : tensor<8x24x16xf32>) -> tensor<8x24x16xf32>
    %expanded_9 = tensor.expand_shape %34 [[0, 1], [2], [3]] output_shape [2, 4, 24, 16] : tensor<8x24x16xf32> into tensor<2x4x24x16xf32>
    %35 = tensor.empty() : tensor<2x4x24x16xf16>
    %36 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_9 : tensor<2x4x24x16xf32>) outs(%35 : tensor<2x4x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %58 = arith.truncf %in : f32 to f16
      linalg.yield %58 : f16
    } -> tensor<2x4x24x16xf16>
    %37 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg3 : tensor<2x4x24x16xf16>) outs(%0 : tensor<2x4x24x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %58 = arith.extf %in : f16 to f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x16xf32>
    %collapsed_10 = tensor.collapse_shape %37 [[0, 1], [2], [3]] : tensor<2x4x24x16xf32> into tensor<8x24x16xf32>
    %transposed_11 = linalg.transpose ins(%collapsed_7 : tensor<8x24x24xf32>) outs(%11 : tensor<8x24x24xf32>) permutation = [0, 2, 1] 
    %38 = linalg.batch_matmul ins(%transposed_11, %collapsed_10 : tensor<8x24x24xf32>, tensor<8x24x16xf32>) outs(%33 : tensor<8x24x16xf32>) -> tensor<8x24x16xf32>
    %39 = tensor.empty() : tensor<8x16x24xf32>
    %transposed_12 = linalg.transpose ins(%collapsed_8 : tensor<8x24x16xf32>) outs(%39 : tensor<8x16x24xf32>) permutation = [0, 2, 1] 
    %40 = linalg.batch_matmul ins(%collapsed_10, %transposed_12 : tensor<8x24x16xf32>, tensor<8x16x24xf32>) outs(%12 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %expanded_13 = tensor.expand_shape %40 [[0, 1], [2], [3]] output_shape [2, 4, 24, 24] : tensor<8x24x24xf32> into tensor<2x4x24x24xf32>
    %41 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_13, %31 : tensor<2x4x24x24xf32>, tensor<2x4x24x24xf32>) outs(%19 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %58 = arith.mulf %in, %in_24 : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x24xf32>
    %42 = linalg.generic {indexing_maps = [#map, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%41 : tensor<2x4x24x24xf32>) outs(%23 : tensor<2x4x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %58 = arith.addf %in, %out : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x1xf32>
    %43 = linalg.generic {indexing_maps = [#map, #map4, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%31, %42 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%19 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %58 = arith.mulf %in, %in_24 : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x24xf32>
    %44 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%41, %43 : tensor<2x4x24x24xf32>, tensor<2x4x24x24xf32>) outs(%19 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_24: f32, %out: f32):
      %58 = arith.subf %in, %in_24 : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x24xf32>
    %collapsed_14 = tensor.collapse_shape %44 [[0, 1], [2], [3]] : tensor<2x4x24x24xf32> into tensor<8x24x24xf32>
    %transposed_15 = linalg.transpose ins(%collapsed_4 : tensor<8x24x16xf32>) outs(%39 : tensor<8x16x24xf32>) permutation = [0, 2, 1] 
    %45 = linalg.fill ins(%cst : f32) outs(%39 : tensor<8x16x24xf32>) -> tensor<8x16x24xf32>
    %46 = linalg.batch_matmul ins(%transposed_15, %collapsed_14 : tensor<8x16x24xf32>, tensor<8x24x24xf32>) outs(%45 : tensor<8x16x24xf32>) -> tensor<8x16x24xf32>
    %transposed_16 = linalg.transpose ins(%collapsed_5 : tensor<8x16x24xf32>) outs(%32 : tensor<8x24x16xf32>) permutation = [0, 2, 1] 
    %47 = linalg.batch_matmul ins(%collapsed_14, %transposed_16 : tensor<8x24x24xf32>, tensor<8x24x16xf32>) outs(%33 : tensor<8x24x16xf32>) -> tensor<8x24x16xf32>
    %expanded_17 = tensor.expand_shape %46 [[0, 1], [2], [3]] output_shape [2, 4, 16, 24] : tensor<8x16x24xf32> into tensor<2x4x16x24xf32>
    %expanded_18 = tensor.expand_shape %47 [[0, 1], [2], [3]] output_shape [2, 4, 24, 16] : tensor<8x24x16xf32> into tensor<2x4x24x16xf32>
    %48 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_17 : tensor<2x4x16x24xf32>) outs(%9 : tensor<2x4x16x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %58 = arith.mulf %in, %cst_3 : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x16x24xf32>
    %transposed_19 = linalg.transpose ins(%48 : tensor<2x4x16x24xf32>) outs(%0 : tensor<2x4x24x16xf32>) permutation = [0, 1, 3, 2] 
    %expanded_20 = tensor.expand_shape %38 [[0, 1, 2], [3], [4]] output_shape [2, 2, 2, 24, 16] : tensor<8x24x16xf32> into tensor<2x2x2x24x16xf32>
    %49 = tensor.empty() : tensor<2x2x1x24x16xf32>
    %50 = linalg.fill ins(%cst : f32) outs(%49 : tensor<2x2x1x24x16xf32>) -> tensor<2x2x1x24x16xf32>
    %51 = linalg.generic {indexing_maps = [#map2, #map5], iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel"]} ins(%expanded_20 : tensor<2x2x2x24x16xf32>) outs(%50 : tensor<2x2x1x24x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %58 = arith.addf %in, %out : f32
      linalg.yield %58 : f32
    } -> tensor<2x2x1x24x16xf32>
    %collapsed_21 = tensor.collapse_shape %51 [[0], [1, 2], [3], [4]] : tensor<2x2x1x24x16xf32> into tensor<2x2x24x16xf32>
    %expanded_22 = tensor.expand_shape %transposed_19 [[0], [1, 2], [3], [4]] output_shape [2, 2, 2, 24, 16] : tensor<2x4x24x16xf32> into tensor<2x2x2x24x16xf32>
    %52 = linalg.generic {indexing_maps = [#map2, #map5], iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel"]} ins(%expanded_22 : tensor<2x2x2x24x16xf32>) outs(%50 : tensor<2x2x1x24x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %58 = arith.addf %in, %out : f32
      linalg.yield %58 : f32
    } -> tensor<2x2x1x24x16xf32>
    %collapsed_23 = tensor.collapse_shape %52 [[0], [1, 2], [3], [4]] : tensor<2x2x1x24x16xf32> into tensor<2x2x24x16xf32>
    %53 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_18 : tensor<2x4x24x16xf32>) outs(%0 : tensor<2x4x24x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %58 = arith.mulf %in, %cst_3 : f32
      linalg.yield %58 : f32
    } -> tensor<2x4x24x16xf32>
    %54 = tensor.empty() : tensor<2x2x24x16xf16>
    %55 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%collapsed_21 : tensor<2x2x24x16xf32>) outs(%54 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %58 = arith.truncf %in : f32 to f16
      linalg.yield %58 : f16
    } -> tensor<2x2x24x16xf16>
    %56 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%collapsed_23 : tensor<2x2x24x16xf32>) outs(%54 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %58 = arith.truncf %in : f32 to f16
      linalg.yield %58 : f16
    } -> tensor<2x2x24x16xf16>
    %57 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%53 : tensor<2x4x24x16xf32>) outs(%35 : tensor<2x4x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %58 = arith.truncf %in : f32 to f16
      linalg.yield %58 : f16
    } -> tensor<2x4x24x16xf16>
    return %36, %57, %56, %55 : tensor<2x4x24x16xf16>, tensor<2x4x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>
  }
}
