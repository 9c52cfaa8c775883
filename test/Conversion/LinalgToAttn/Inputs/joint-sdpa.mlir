// {"layers": 1, "causal": true, "options": "", "copies": false, "backward": 1}
#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0) -> (d0)>
#map2 = affine_map<(d0, d1) -> (0, d1)>
#map3 = affine_map<(d0, d1) -> (d0, 0)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1) -> ()>
#map6 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<2x2x24x16xf16>, %arg1: tensor<2x2x24x16xf16>, %arg2: tensor<2x2x24x16xf16>, %arg3: tensor<2x2x24x16xf16>) -> (tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>) {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<2x2x24x24xf32>
    %cst_2 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_3 = arith.constant dense<0xFF800000> : tensor<f32>
    %cst_4 = arith.constant dense<true> : tensor<24x24xi1>
    %cst_5 = arith.constant 0xFFF0000000000000 : f64
    %cst_6 = arith.constant 5.000000e-01 : f32
    %0 = tensor.empty() : tensor<2x2x24x16xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x2x24x16xf16>) outs(%0 : tensor<2x2x24x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %59 = arith.extf %in : f16 to f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x16xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x2x24x16xf16>) outs(%0 : tensor<2x2x24x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %59 = arith.extf %in : f16 to f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x16xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x2x24x16xf16>) outs(%0 : tensor<2x2x24x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %59 = arith.extf %in : f16 to f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x16xf32>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1 : tensor<2x2x24x16xf32>) outs(%0 : tensor<2x2x24x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %59 = arith.mulf %in, %cst_6 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x16xf32>
    %5 = tensor.empty() : tensor<24xi64>
    %6 = linalg.generic {indexing_maps = [#map1], iterator_types = ["parallel"]} outs(%5 : tensor<24xi64>) {
    ^bb0(%out: i64):
      %59 = linalg.index 0 : index
      %60 = arith.index_cast %59 : index to i64
      linalg.yield %60 : i64
    } -> tensor<24xi64>
    %expanded = tensor.expand_shape %6 [[0, 1]] output_shape [1, 24] : tensor<24xi64> into tensor<1x24xi64>
    %expanded_7 = tensor.expand_shape %6 [[0, 1]] output_shape [24, 1] : tensor<24xi64> into tensor<24x1xi64>
    %7 = tensor.empty() : tensor<24x24xi64>
    %8 = linalg.generic {indexing_maps = [#map2, #map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%expanded, %expanded_7 : tensor<1x24xi64>, tensor<24x1xi64>) outs(%7 : tensor<24x24xi64>) {
    ^bb0(%in: i64, %in_25: i64, %out: i64):
      %59 = arith.subi %in, %in_25 : i64
      linalg.yield %59 : i64
    } -> tensor<24x24xi64>
    %9 = tensor.empty() : tensor<24x24xi1>
    %10 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%8 : tensor<24x24xi64>) outs(%9 : tensor<24x24xi1>) {
    ^bb0(%in: i64, %out: i1):
      %59 = arith.cmpi sle, %in, %c0_i64 : i64
      linalg.yield %59 : i1
    } -> tensor<24x24xi1>
    %11 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%10, %cst_4 : tensor<24x24xi1>, tensor<24x24xi1>) outs(%9 : tensor<24x24xi1>) {
    ^bb0(%in: i1, %in_25: i1, %out: i1):
      %59 = arith.andi %in, %in_25 : i1
      linalg.yield %59 : i1
    } -> tensor<24x24xi1>
    %12 = tensor.empty() : tensor<24x24xf32>
    %13 = linalg.generic {indexing_maps = [#map4, #map5, #map5, #map4], iterator_types = ["parallel", "parallel"]} ins(%11, %cst_2, %cst_3 : tensor<24x24xi1>, tensor<f32>, tensor<f32>) outs(%12 : tensor<24x24xf32>) {
    ^bb0(%in: i1, %in_25: f32, %in_26: f32, %out: f32):
      %59 = arith.select %in, %in_25, %in_26 : f32
      linalg.yield %59 : f32
    } -> tensor<24x24xf32>
    %14 = tensor.empty() : tensor<2x2x16x24xf32>
    %transposed = linalg.transpose ins(%2 : tensor<2x2x24x16xf32>) outs(%14 : tensor<2x2x16x24xf32>) permutation = [0, 1, 3, 2] 
    %15 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed : tensor<2x2x16x24xf32>) outs(%14 : tensor<2x2x16x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %59 = arith.mulf %in, %cst_6 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x16x24xf32>
    %collapsed = tensor.collapse_shape %4 [[0, 1], [2], [3]] : tensor<2x2x24x16xf32> into tensor<4x24x16xf32>
    %collapsed_8 = tensor.collapse_shape %15 [[0, 1], [2], [3]] : tensor<2x2x16x24xf32> into tensor<4x16x24xf32>
    %16 = tensor.empty() : tensor<4x24x24xf32>
    %17 = linalg.fill ins(%cst : f32) outs(%16 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %18 = linalg.batch_matmul ins(%collapsed, %collapsed_8 : tensor<4x24x16xf32>, tensor<4x16x24xf32>) outs(%17 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %expanded_9 = tensor.expand_shape %18 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf32> into tensor<2x2x24x24xf32>
    %19 = tensor.empty() : tensor<2x2x24x24xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map6, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_9, %13 : tensor<2x2x24x24xf32>, tensor<24x24xf32>) outs(%19 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_25: f32, %out: f32):
      %59 = arith.addf %in, %in_25 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x24xf32>
    %21 = tensor.empty() : tensor<2x2x24xi64>
    %22 = linalg.fill ins(%c0_i64 : i64) outs(%21 : tensor<2x2x24xi64>) -> tensor<2x2x24xi64>
    %23 = tensor.empty() : tensor<2x2x24xf32>
    %24 = linalg.fill ins(%cst_0 : f32) outs(%23 : tensor<2x2x24xf32>) -> tensor<2x2x24xf32>
    %25:2 = linalg.generic {indexing_maps = [#map, #map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%20 : tensor<2x2x24x24xf32>) outs(%24, %22 : tensor<2x2x24xf32>, tensor<2x2x24xi64>) {
    ^bb0(%in: f32, %out: f32, %out_25: i64):
      %59 = linalg.index 3 : index
      %60 = arith.index_cast %59 : index to i64
      %61 = arith.maximumf %in, %out : f32
      %62 = arith.cmpf ogt, %in, %out : f32
      %63 = arith.select %62, %60, %out_25 : i64
      linalg.yield %61, %63 : f32, i64
    } -> (tensor<2x2x24xf32>, tensor<2x2x24xi64>)
    %expanded_10 = tensor.expand_shape %25#0 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf32> into tensor<2x2x24x1xf32>
    %26 = linalg.generic {indexing_maps = [#map, #map8, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20, %expanded_10 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%19 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_25: f32, %out: f32):
      %59 = arith.subf %in, %in_25 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x24xf32>
    %27 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%26 : tensor<2x2x24x24xf32>) outs(%19 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %59 = math.exp %in : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x24xf32>
    %28 = tensor.empty() : tensor<2x2x24x1xf32>
    %29 = linalg.fill ins(%cst : f32) outs(%28 : tensor<2x2x24x1xf32>) -> tensor<2x2x24x1xf32>
    %30 = linalg.generic {indexing_maps = [#map, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%27 : tensor<2x2x24x24xf32>) outs(%29 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %59 = arith.addf %in, %out : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x1xf32>
    %31 = linalg.generic {indexing_maps = [#map, #map8, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%27, %30 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%19 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_25: f32, %out: f32):
      %59 = arith.divf %in, %in_25 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x24xf32>
    %32 = tensor.empty() : tensor<2x2x24x24xi1>
    %33 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20 : tensor<2x2x24x24xf32>) outs(%32 : tensor<2x2x24x24xi1>) {
    ^bb0(%in: f32, %out: i1):
      %59 = arith.extf %in : f32 to f64
      %60 = arith.cmpf oeq, %59, %cst_5 : f64
      linalg.yield %60 : i1
    } -> tensor<2x2x24x24xi1>
    %34 = tensor.empty() : tensor<2x2x24x1xi1>
    %35 = linalg.fill ins(%true : i1) outs(%34 : tensor<2x2x24x1xi1>) -> tensor<2x2x24x1xi1>
    %36 = linalg.generic {indexing_maps = [#map, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%33 : tensor<2x2x24x24xi1>) outs(%35 : tensor<2x2x24x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %59 = arith.andi %in, %out : i1
      linalg.yield %59 : i1
    } -> tensor<2x2x24x1xi1>
    %37 = linalg.generic {indexing_maps = [#map8, #map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%36, %cst_1, %31 : tensor<2x2x24x1xi1>, tensor<2x2x24x24xf32>, tensor<2x2x24x24xf32>) outs(%19 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: i1, %in_25: f32, %in_26: f32, %out: f32):
      %59 = arith.select %in, %in_25, %in_26 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x24xf32>
    %collapsed_11 = tensor.collapse_shape %37 [[0, 1], [2], [3]] : tensor<2x2x24x24xf32> into tensor<4x24x24xf32>
    %collapsed_12 = tensor.collapse_shape %3 [[0, 1], [2], [3]] : tensor<2x2x24x16xf32> into tensor<4x24x16xf32>
    %38 = tensor.empty() : tensor<4x24x16xf32>
    %39 = linalg.fill ins(%cst : f32) outs(%38 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %40 = linalg.batch_matmul ins(%collapsed_11, %collapsed_12 : tensor<4x24x24xf32>, tensor<4x24x16xf32>) outs(%39 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %expanded_13 = tensor.expand_shape %40 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf32> into tensor<2x2x24x16xf32>
    %41 = tensor.empty() : tensor<2x2x24x16xf16>
    %42 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_13 : tensor<2x2x24x16xf32>) outs(%41 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %59 = arith.truncf %in : f32 to f16
      linalg.yield %59 : f16
    } -> tensor<2x2x24x16xf16>
    %43 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg3 : tensor<2x2x24x16xf16>) outs(%0 : tensor<2x2x24x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %59 = arith.extf %in : f16 to f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x16xf32>
    %collapsed_14 = tensor.collapse_shape %43 [[0, 1], [2], [3]] : tensor<2x2x24x16xf32> into tensor<4x24x16xf32>
    %transposed_15 = linalg.transpose ins(%collapsed_11 : tensor<4x24x24xf32>) outs(%16 : tensor<4x24x24xf32>) permutation = [0, 2, 1] 
    %44 = linalg.batch_matmul ins(%transposed_15, %collapsed_14 : tensor<4x24x24xf32>, tensor<4x24x16xf32>) outs(%39 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %45 = tensor.empty() : tensor<4x16x24xf32>
    %transposed_16 = linalg.transpose ins(%collapsed_12 : tensor<4x24x16xf32>) outs(%45 : tensor<4x16x24xf32>) permutation = [0, 2, 1] 
    %46 = linalg.batch_matmul ins(%collapsed_14, %transposed_16 : tensor<4x24x16xf32>, tensor<4x16x24xf32>) outs(%17 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %expanded_17 = tensor.expand_shape %44 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf32> into tensor<2x2x24x16xf32>
    %expanded_18 = tensor.expand_shape %46 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf32> into tensor<2x2x24x24xf32>
    %47 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_18, %37 : tensor<2x2x24x24xf32>, tensor<2x2x24x24xf32>) outs(%19 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_25: f32, %out: f32):
      %59 = arith.mulf %in, %in_25 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x24xf32>
    %48 = linalg.generic {indexing_maps = [#map, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%47 : tensor<2x2x24x24xf32>) outs(%29 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %59 = arith.addf %in, %out : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x1xf32>
    %49 = linalg.generic {indexing_maps = [#map, #map8, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%37, %48 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%19 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_25: f32, %out: f32):
      %59 = arith.mulf %in, %in_25 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x24xf32>
    %50 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%47, %49 : tensor<2x2x24x24xf32>, tensor<2x2x24x24xf32>) outs(%19 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_25: f32, %out: f32):
      %59 = arith.subf %in, %in_25 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x24xf32>
    %collapsed_19 = tensor.collapse_shape %50 [[0, 1], [2], [3]] : tensor<2x2x24x24xf32> into tensor<4x24x24xf32>
    %transposed_20 = linalg.transpose ins(%collapsed : tensor<4x24x16xf32>) outs(%45 : tensor<4x16x24xf32>) permutation = [0, 2, 1] 
    %51 = linalg.fill ins(%cst : f32) outs(%45 : tensor<4x16x24xf32>) -> tensor<4x16x24xf32>
    %52 = linalg.batch_matmul ins(%transposed_20, %collapsed_19 : tensor<4x16x24xf32>, tensor<4x24x24xf32>) outs(%51 : tensor<4x16x24xf32>) -> tensor<4x16x24xf32>
    %transposed_21 = linalg.transpose ins(%collapsed_8 : tensor<4x16x24xf32>) outs(%38 : tensor<4x24x16xf32>) permutation = [0, 2, 1] 
    %53 = linalg.batch_matmul ins(%collapsed_19, %transposed_21 : tensor<4x24x24xf32>, tensor<4x24x16xf32>) outs(%39 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %expanded_22 = tensor.expand_shape %52 [[0, 1], [2], [3]] output_shape [2, 2, 16, 24] : tensor<4x16x24xf32> into tensor<2x2x16x24xf32>
    %expanded_23 = tensor.expand_shape %53 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf32> into tensor<2x2x24x16xf32>
    %54 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_22 : tensor<2x2x16x24xf32>) outs(%14 : tensor<2x2x16x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %59 = arith.mulf %in, %cst_6 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x16x24xf32>
    %transposed_24 = linalg.transpose ins(%54 : tensor<2x2x16x24xf32>) outs(%0 : tensor<2x2x24x16xf32>) permutation = [0, 1, 3, 2] 
    %55 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_23 : tensor<2x2x24x16xf32>) outs(%0 : tensor<2x2x24x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %59 = arith.mulf %in, %cst_6 : f32
      linalg.yield %59 : f32
    } -> tensor<2x2x24x16xf32>
    %56 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_17 : tensor<2x2x24x16xf32>) outs(%41 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %59 = arith.truncf %in : f32 to f16
      linalg.yield %59 : f16
    } -> tensor<2x2x24x16xf16>
    %57 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_24 : tensor<2x2x24x16xf32>) outs(%41 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %59 = arith.truncf %in : f32 to f16
      linalg.yield %59 : f16
    } -> tensor<2x2x24x16xf16>
    %58 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%55 : tensor<2x2x24x16xf32>) outs(%41 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %59 = arith.truncf %in : f32 to f16
      linalg.yield %59 : f16
    } -> tensor<2x2x24x16xf16>
    return %42, %58, %57, %56 : tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>
  }
}
