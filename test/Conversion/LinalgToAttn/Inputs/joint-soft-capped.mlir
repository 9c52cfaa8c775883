// {"layers": 1, "causal": true, "options": "", "copies": false, "backward": 1}
#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0) -> (d0)>
#map3 = affine_map<(d0, d1) -> (d0, 0)>
#map4 = affine_map<(d0, d1) -> (d1)>
#map5 = affine_map<(d0, d1) -> (d0, d1)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map7 = affine_map<(d0, d1, d2, d3) -> ()>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map9 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<2x2x24x16xf16>, %arg1: tensor<2x2x24x16xf16>, %arg2: tensor<2x2x24x16xf16>, %arg3: tensor<2x2x24x16xf16>) -> (tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>) {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<f16>
    %cst_2 = arith.constant dense<0xFC00> : tensor<f16>
    %cst_3 = arith.constant 2.500000e-01 : f16
    %cst_4 = arith.constant 5.000000e+00 : f16
    %cst_5 = arith.constant dense<1> : tensor<i64>
    %0 = tensor.empty() : tensor<2x2x16x24xf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<2x2x24x16xf16>) outs(%0 : tensor<2x2x16x24xf16>) permutation = [0, 1, 3, 2] 
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %collapsed_6 = tensor.collapse_shape %transposed [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %1 = tensor.empty() : tensor<4x24x24xf32>
    %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %3 = linalg.batch_matmul ins(%collapsed, %collapsed_6 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%2 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %4 = tensor.empty() : tensor<4x24x24xf16>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%3 : tensor<4x24x24xf32>) outs(%4 : tensor<4x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %64 = arith.truncf %in : f32 to f16
      linalg.yield %64 : f16
    } -> tensor<4x24x24xf16>
    %expanded = tensor.expand_shape %5 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %6 = tensor.empty() : tensor<2x2x24x24xf16>
    %7 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %64 = arith.mulf %in, %cst_3 : f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%7 : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %64 = arith.divf %in, %cst_4 : f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %9 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%8 : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %64 = math.tanh %in : f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %10 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%9 : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %64 = arith.mulf %in, %cst_4 : f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %11 = tensor.empty() : tensor<24xi64>
    %12 = linalg.generic {indexing_maps = [#map2], iterator_types = ["parallel"]} outs(%11 : tensor<24xi64>) {
    ^bb0(%out: i64):
      %64 = linalg.index 0 : index
      %65 = arith.index_cast %64 : index to i64
      linalg.yield %65 : i64
    } -> tensor<24xi64>
    %expanded_7 = tensor.expand_shape %12 [[0, 1]] output_shape [24, 1] : tensor<24xi64> into tensor<24x1xi64>
    %13 = tensor.empty() : tensor<24x24xi1>
    %14 = linalg.generic {indexing_maps = [#map3, #map4, #map5], iterator_types = ["parallel", "parallel"]} ins(%expanded_7, %12 : tensor<24x1xi64>, tensor<24xi64>) outs(%13 : tensor<24x24xi1>) {
    ^bb0(%in: i64, %in_23: i64, %out: i1):
      %64 = arith.cmpi sge, %in, %in_23 : i64
      linalg.yield %64 : i1
    } -> tensor<24x24xi1>
    %15 = linalg.generic {indexing_maps = [#map6, #map1, #map7, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14, %10, %cst_2 : tensor<24x24xi1>, tensor<2x2x24x24xf16>, tensor<f16>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: i1, %in_23: f16, %in_24: f16, %out: f16):
      %64 = arith.select %in, %in_23, %in_24 : f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %16 = tensor.empty() : tensor<2x2x24x24xf32>
    %17 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15 : tensor<2x2x24x24xf16>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %64 = arith.extf %in : f16 to f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %18 = tensor.empty() : tensor<2x2x24xi64>
    %19 = linalg.fill ins(%c0_i64 : i64) outs(%18 : tensor<2x2x24xi64>) -> tensor<2x2x24xi64>
    %20 = tensor.empty() : tensor<2x2x24xf32>
    %21 = linalg.fill ins(%cst_0 : f32) outs(%20 : tensor<2x2x24xf32>) -> tensor<2x2x24xf32>
    %22:2 = linalg.generic {indexing_maps = [#map1, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%17 : tensor<2x2x24x24xf32>) outs(%21, %19 : tensor<2x2x24xf32>, tensor<2x2x24xi64>) {
    ^bb0(%in: f32, %out: f32, %out_23: i64):
      %64 = linalg.index 3 : index
      %65 = arith.index_cast %64 : index to i64
      %66 = arith.maximumf %in, %out : f32
      %67 = arith.cmpf ogt, %in, %out : f32
      %68 = arith.select %67, %65, %out_23 : i64
      linalg.yield %66, %68 : f32, i64
    } -> (tensor<2x2x24xf32>, tensor<2x2x24xi64>)
    %expanded_8 = tensor.expand_shape %22#0 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf32> into tensor<2x2x24x1xf32>
    %23 = linalg.generic {indexing_maps = [#map1, #map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%17, %expanded_8 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_23: f32, %out: f32):
      %64 = arith.subf %in, %in_23 : f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %24 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%23 : tensor<2x2x24x24xf32>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %64 = math.exp %in : f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %25 = tensor.empty() : tensor<2x2x24x1xf32>
    %26 = linalg.fill ins(%cst : f32) outs(%25 : tensor<2x2x24x1xf32>) -> tensor<2x2x24x1xf32>
    %27 = linalg.generic {indexing_maps = [#map1, #map9], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%24 : tensor<2x2x24x24xf32>) outs(%26 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %64 = arith.addf %in, %out : f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x1xf32>
    %28 = linalg.generic {indexing_maps = [#map1, #map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%24, %27 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_23: f32, %out: f32):
      %64 = arith.divf %in, %in_23 : f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %29 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%28 : tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %64 = arith.truncf %in : f32 to f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %collapsed_9 = tensor.collapse_shape %29 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %collapsed_10 = tensor.collapse_shape %arg2 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %30 = tensor.empty() : tensor<4x24x16xf32>
    %31 = linalg.fill ins(%cst : f32) outs(%30 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %32 = linalg.batch_matmul ins(%collapsed_9, %collapsed_10 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%31 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %33 = tensor.empty() : tensor<4x24x16xf16>
    %34 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%32 : tensor<4x24x16xf32>) outs(%33 : tensor<4x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %64 = arith.truncf %in : f32 to f16
      linalg.yield %64 : f16
    } -> tensor<4x24x16xf16>
    %expanded_11 = tensor.expand_shape %34 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %collapsed_12 = tensor.collapse_shape %arg3 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %transposed_13 = linalg.transpose ins(%collapsed_9 : tensor<4x24x24xf16>) outs(%4 : tensor<4x24x24xf16>) permutation = [0, 2, 1] 
    %35 = linalg.batch_matmul ins(%transposed_13, %collapsed_12 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%31 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %36 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%35 : tensor<4x24x16xf32>) outs(%33 : tensor<4x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %64 = arith.truncf %in : f32 to f16
      linalg.yield %64 : f16
    } -> tensor<4x24x16xf16>
    %37 = tensor.empty() : tensor<4x16x24xf16>
    %transposed_14 = linalg.transpose ins(%collapsed_10 : tensor<4x24x16xf16>) outs(%37 : tensor<4x16x24xf16>) permutation = [0, 2, 1] 
    %38 = linalg.batch_matmul ins(%collapsed_12, %transposed_14 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%2 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %39 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%38 : tensor<4x24x24xf32>) outs(%4 : tensor<4x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %64 = arith.truncf %in : f32 to f16
      linalg.yield %64 : f16
    } -> tensor<4x24x24xf16>
    %expanded_15 = tensor.expand_shape %36 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %expanded_16 = tensor.expand_shape %39 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %40 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_16 : tensor<2x2x24x24xf16>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %64 = arith.extf %in : f16 to f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %41 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%29 : tensor<2x2x24x24xf16>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %64 = arith.extf %in : f16 to f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %42 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%40, %41 : tensor<2x2x24x24xf32>, tensor<2x2x24x24xf32>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_23: f32, %out: f32):
      %64 = arith.mulf %in, %in_23 : f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %43 = linalg.generic {indexing_maps = [#map1, #map9], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%42 : tensor<2x2x24x24xf32>) outs(%26 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %64 = arith.addf %in, %out : f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x1xf32>
    %44 = linalg.generic {indexing_maps = [#map1, #map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%41, %43 : tensor<2x2x24x24xf32>, tensor<2x2x24x1xf32>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_23: f32, %out: f32):
      %64 = arith.mulf %in, %in_23 : f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %45 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%42, %44 : tensor<2x2x24x24xf32>, tensor<2x2x24x24xf32>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_23: f32, %out: f32):
      %64 = arith.subf %in, %in_23 : f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %46 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%45 : tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %64 = arith.truncf %in : f32 to f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %47 = linalg.generic {indexing_maps = [#map6, #map1, #map7, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14, %46, %cst_1 : tensor<24x24xi1>, tensor<2x2x24x24xf16>, tensor<f16>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: i1, %in_23: f16, %in_24: f16, %out: f16):
      %64 = arith.select %in, %in_23, %in_24 : f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %48 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%47 : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %64 = arith.mulf %in, %cst_4 : f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %49 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%48 : tensor<2x2x24x24xf16>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %64 = arith.extf %in : f16 to f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %50 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%9 : tensor<2x2x24x24xf16>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %64 = arith.extf %in : f16 to f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %51 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50, %50 : tensor<2x2x24x24xf32>, tensor<2x2x24x24xf32>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_23: f32, %out: f32):
      %64 = arith.mulf %in, %in_23 : f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %52 = linalg.generic {indexing_maps = [#map7, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_5, %51 : tensor<i64>, tensor<2x2x24x24xf32>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: i64, %in_23: f32, %out: f32):
      %64 = arith.sitofp %in : i64 to f32
      %65 = arith.subf %64, %in_23 : f32
      linalg.yield %65 : f32
    } -> tensor<2x2x24x24xf32>
    %53 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%49, %52 : tensor<2x2x24x24xf32>, tensor<2x2x24x24xf32>) outs(%16 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_23: f32, %out: f32):
      %64 = arith.mulf %in, %in_23 : f32
      linalg.yield %64 : f32
    } -> tensor<2x2x24x24xf32>
    %54 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%53 : tensor<2x2x24x24xf32>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %64 = arith.truncf %in : f32 to f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %55 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%54 : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %64 = arith.divf %in, %cst_4 : f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %56 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%55 : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %64 = arith.mulf %in, %cst_3 : f16
      linalg.yield %64 : f16
    } -> tensor<2x2x24x24xf16>
    %collapsed_17 = tensor.collapse_shape %56 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %transposed_18 = linalg.transpose ins(%collapsed : tensor<4x24x16xf16>) outs(%37 : tensor<4x16x24xf16>) permutation = [0, 2, 1] 
    %57 = tensor.empty() : tensor<4x16x24xf32>
    %58 = linalg.fill ins(%cst : f32) outs(%57 : tensor<4x16x24xf32>) -> tensor<4x16x24xf32>
    %59 = linalg.batch_matmul ins(%transposed_18, %collapsed_17 : tensor<4x16x24xf16>, tensor<4x24x24xf16>) outs(%58 : tensor<4x16x24xf32>) -> tensor<4x16x24xf32>
    %60 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%59 : tensor<4x16x24xf32>) outs(%37 : tensor<4x16x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %64 = arith.truncf %in : f32 to f16
      linalg.yield %64 : f16
    } -> tensor<4x16x24xf16>
    %transposed_19 = linalg.transpose ins(%collapsed_6 : tensor<4x16x24xf16>) outs(%33 : tensor<4x24x16xf16>) permutation = [0, 2, 1] 
    %61 = linalg.batch_matmul ins(%collapsed_17, %transposed_19 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%31 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %62 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%61 : tensor<4x24x16xf32>) outs(%33 : tensor<4x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %64 = arith.truncf %in : f32 to f16
      linalg.yield %64 : f16
    } -> tensor<4x24x16xf16>
    %expanded_20 = tensor.expand_shape %60 [[0, 1], [2], [3]] output_shape [2, 2, 16, 24] : tensor<4x16x24xf16> into tensor<2x2x16x24xf16>
    %expanded_21 = tensor.expand_shape %62 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %63 = tensor.empty() : tensor<2x2x24x16xf16>
    %transposed_22 = linalg.transpose ins(%expanded_20 : tensor<2x2x16x24xf16>) outs(%63 : tensor<2x2x24x16xf16>) permutation = [0, 1, 3, 2] 
    return %expanded_11, %expanded_21, %transposed_22, %expanded_15 : tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>, tensor<2x2x24x16xf16>
  }
}
