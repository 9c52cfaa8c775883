// {"layers": 1, "causal": true, "options": "", "copies": false}
#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1) -> ()>
#map2 = affine_map<(d0, d1) -> (d0, d1)>
#map3 = affine_map<(d0) -> (d0)>
#map4 = affine_map<(d0, d1) -> (0, d1)>
#map5 = affine_map<(d0, d1) -> (d0, 0)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map9 = affine_map<(d0, d1, d2, d3) -> ()>
module {
  func.func @main(%arg0: tensor<?x2x?x16xf16>, %arg1: tensor<?x2x?x16xf16>, %arg2: tensor<?x2x?x16xf16>) -> tensor<?x2x?x16xf16> {
    %c2_i64 = arith.constant 2 : i64
    %c0_i64 = arith.constant 0 : i64
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c16_i64 = arith.constant 16 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_1 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_2 = arith.constant dense<0xFF800000> : tensor<f32>
    %cst_3 = arith.constant dense<true> : tensor<i1>
    %cst_4 = arith.constant 0xFFF0000000000000 : f64
    %cst_5 = arith.constant 5.000000e-01 : f32
    %dim = tensor.dim %arg0, %c0 : tensor<?x2x?x16xf16>
    %0 = arith.index_cast %dim : index to i64
    %dim_6 = tensor.dim %arg1, %c2 : tensor<?x2x?x16xf16>
    %1 = arith.index_cast %dim_6 : index to i64
    %dim_7 = tensor.dim %arg0, %c2 : tensor<?x2x?x16xf16>
    %2 = tensor.empty(%dim, %dim_7) : tensor<?x2x?x16xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<?x2x?x16xf16>) outs(%2 : tensor<?x2x?x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %54 = arith.extf %in : f16 to f32
      linalg.yield %54 : f32
    } -> tensor<?x2x?x16xf32>
    %dim_8 = tensor.dim %arg1, %c0 : tensor<?x2x?x16xf16>
    %4 = tensor.empty(%dim_8, %dim_6) : tensor<?x2x?x16xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<?x2x?x16xf16>) outs(%4 : tensor<?x2x?x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %54 = arith.extf %in : f16 to f32
      linalg.yield %54 : f32
    } -> tensor<?x2x?x16xf32>
    %dim_9 = tensor.dim %arg2, %c0 : tensor<?x2x?x16xf16>
    %dim_10 = tensor.dim %arg2, %c2 : tensor<?x2x?x16xf16>
    %6 = tensor.empty(%dim_9, %dim_10) : tensor<?x2x?x16xf32>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<?x2x?x16xf16>) outs(%6 : tensor<?x2x?x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %54 = arith.extf %in : f16 to f32
      linalg.yield %54 : f32
    } -> tensor<?x2x?x16xf32>
    %8 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%3 : tensor<?x2x?x16xf32>) outs(%2 : tensor<?x2x?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = arith.mulf %in, %cst_5 : f32
      linalg.yield %54 : f32
    } -> tensor<?x2x?x16xf32>
    %9 = tensor.empty(%dim_6, %dim_6) : tensor<?x?xi1>
    %10 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "parallel"]} ins(%cst_3 : tensor<i1>) outs(%9 : tensor<?x?xi1>) {
    ^bb0(%in: i1, %out: i1):
      linalg.yield %in : i1
    } -> tensor<?x?xi1>
    %11 = tensor.empty(%dim_6) : tensor<?xi64>
    %12 = linalg.generic {indexing_maps = [#map3], iterator_types = ["parallel"]} outs(%11 : tensor<?xi64>) {
    ^bb0(%out: i64):
      %54 = linalg.index 0 : index
      %55 = arith.index_cast %54 : index to i64
      linalg.yield %55 : i64
    } -> tensor<?xi64>
    %expanded = tensor.expand_shape %12 [[0, 1]] output_shape [1, %dim_6] : tensor<?xi64> into tensor<1x?xi64>
    %expanded_11 = tensor.expand_shape %12 [[0, 1]] output_shape [%dim_6, 1] : tensor<?xi64> into tensor<?x1xi64>
    %13 = tensor.empty(%dim_6, %dim_6) : tensor<?x?xi64>
    %14 = linalg.generic {indexing_maps = [#map4, #map5, #map2], iterator_types = ["parallel", "parallel"]} ins(%expanded, %expanded_11 : tensor<1x?xi64>, tensor<?x1xi64>) outs(%13 : tensor<?x?xi64>) {
    ^bb0(%in: i64, %in_22: i64, %out: i64):
      %54 = arith.subi %in, %in_22 : i64
      linalg.yield %54 : i64
    } -> tensor<?x?xi64>
    %15 = tensor.empty(%dim_6, %dim_6) : tensor<?x?xi1>
    %16 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel"]} ins(%14 : tensor<?x?xi64>) outs(%15 : tensor<?x?xi1>) {
    ^bb0(%in: i64, %out: i1):
      %54 = arith.cmpi sle, %in, %c0_i64 : i64
      linalg.yield %54 : i1
    } -> tensor<?x?xi1>
    %17 = linalg.generic {indexing_maps = [#map2, #map2, #map2], iterator_types = ["parallel", "parallel"]} ins(%16, %10 : tensor<?x?xi1>, tensor<?x?xi1>) outs(%15 : tensor<?x?xi1>) {
    ^bb0(%in: i1, %in_22: i1, %out: i1):
      %54 = arith.andi %in, %in_22 : i1
      linalg.yield %54 : i1
    } -> tensor<?x?xi1>
    %18 = tensor.empty(%dim_6, %dim_6) : tensor<?x?xf32>
    %19 = linalg.generic {indexing_maps = [#map2, #map1, #map1, #map2], iterator_types = ["parallel", "parallel"]} ins(%17, %cst_1, %cst_2 : tensor<?x?xi1>, tensor<f32>, tensor<f32>) outs(%18 : tensor<?x?xf32>) {
    ^bb0(%in: i1, %in_22: f32, %in_23: f32, %out: f32):
      %54 = arith.select %in, %in_22, %in_23 : f32
      linalg.yield %54 : f32
    } -> tensor<?x?xf32>
    %20 = tensor.empty(%dim_8, %dim_6) : tensor<?x2x16x?xf32>
    %transposed = linalg.transpose ins(%5 : tensor<?x2x?x16xf32>) outs(%20 : tensor<?x2x16x?xf32>) permutation = [0, 1, 3, 2] 
    %21 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed : tensor<?x2x16x?xf32>) outs(%20 : tensor<?x2x16x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = arith.mulf %in, %cst_5 : f32
      linalg.yield %54 : f32
    } -> tensor<?x2x16x?xf32>
    %22 = arith.muli %0, %c2_i64 : i64
    %from_elements = tensor.from_elements %22, %1, %c16_i64 : tensor<3xi64>
    %reshape = tensor.reshape %8(%from_elements) : (tensor<?x2x?x16xf32>, tensor<3xi64>) -> tensor<?x?x16xf32>
    %from_elements_12 = tensor.from_elements %22, %c16_i64, %1 : tensor<3xi64>
    %reshape_13 = tensor.reshape %21(%from_elements_12) : (tensor<?x2x16x?xf32>, tensor<3xi64>) -> tensor<?x16x?xf32>
    %23 = arith.index_cast %22 : i64 to index
    %24 = tensor.empty(%23, %dim_6, %dim_6) : tensor<?x?x?xf32>
    %25 = linalg.fill ins(%cst : f32) outs(%24 : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %26 = linalg.batch_matmul ins(%reshape, %reshape_13 : tensor<?x?x16xf32>, tensor<?x16x?xf32>) outs(%25 : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %from_elements_14 = tensor.from_elements %0, %c2_i64, %1, %1 : tensor<4xi64>
    %reshape_15 = tensor.reshape %26(%from_elements_14) : (tensor<?x?x?xf32>, tensor<4xi64>) -> tensor<?x2x?x?xf32>
    %27 = tensor.empty(%dim, %dim_6, %dim_6) : tensor<?x2x?x?xf32>
    %28 = linalg.generic {indexing_maps = [#map, #map6, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape_15, %19 : tensor<?x2x?x?xf32>, tensor<?x?xf32>) outs(%27 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %in_22: f32, %out: f32):
      %54 = arith.addf %in, %in_22 : f32
      linalg.yield %54 : f32
    } -> tensor<?x2x?x?xf32>
    %29 = tensor.empty(%dim, %dim_6) : tensor<?x2x?xi64>
    %30 = linalg.fill ins(%c0_i64 : i64) outs(%29 : tensor<?x2x?xi64>) -> tensor<?x2x?xi64>
    %31 = tensor.empty(%dim, %dim_6) : tensor<?x2x?xf32>
    %32 = linalg.fill ins(%cst_0 : f32) outs(%31 : tensor<?x2x?xf32>) -> tensor<?x2x?xf32>
    %33:2 = linalg.generic {indexing_maps = [#map, #map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%28 : tensor<?x2x?x?xf32>) outs(%32, %30 : tensor<?x2x?xf32>, tensor<?x2x?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_22: i64):
      %54 = linalg.index 3 : index
      %55 = arith.index_cast %54 : index to i64
      %56 = arith.maximumf %in, %out : f32
      %57 = arith.cmpf ogt, %in, %out : f32
      %58 = arith.select %57, %55, %out_22 : i64
      linalg.yield %56, %58 : f32, i64
    } -> (tensor<?x2x?xf32>, tensor<?x2x?xi64>)
    %expanded_16 = tensor.expand_shape %33#0 [[0], [1], [2, 3]] output_shape [%dim, 2, %dim_6, 1] : tensor<?x2x?xf32> into tensor<?x2x?x1xf32>
    %34 = linalg.generic {indexing_maps = [#map, #map8, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%28, %expanded_16 : tensor<?x2x?x?xf32>, tensor<?x2x?x1xf32>) outs(%27 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %in_22: f32, %out: f32):
      %54 = arith.subf %in, %in_22 : f32
      linalg.yield %54 : f32
    } -> tensor<?x2x?x?xf32>
    %35 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%34 : tensor<?x2x?x?xf32>) outs(%27 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = math.exp %in : f32
      linalg.yield %54 : f32
    } -> tensor<?x2x?x?xf32>
    %36 = tensor.empty(%dim, %dim_6) : tensor<?x2x?x1xf32>
    %37 = linalg.fill ins(%cst : f32) outs(%36 : tensor<?x2x?x1xf32>) -> tensor<?x2x?x1xf32>
    %38 = linalg.generic {indexing_maps = [#map, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%35 : tensor<?x2x?x?xf32>) outs(%37 : tensor<?x2x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = arith.addf %in, %out : f32
      linalg.yield %54 : f32
    } -> tensor<?x2x?x1xf32>
    %39 = linalg.generic {indexing_maps = [#map, #map8, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%35, %38 : tensor<?x2x?x?xf32>, tensor<?x2x?x1xf32>) outs(%27 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %in_22: f32, %out: f32):
      %54 = arith.divf %in, %in_22 : f32
      linalg.yield %54 : f32
    } -> tensor<?x2x?x?xf32>
    %40 = tensor.empty(%dim, %dim_6, %dim_6) : tensor<?x2x?x?xi1>
    %41 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%28 : tensor<?x2x?x?xf32>) outs(%40 : tensor<?x2x?x?xi1>) {
    ^bb0(%in: f32, %out: i1):
      %54 = arith.extf %in : f32 to f64
      %55 = arith.cmpf oeq, %54, %cst_4 : f64
      linalg.yield %55 : i1
    } -> tensor<?x2x?x?xi1>
    %42 = tensor.empty(%dim, %dim_6) : tensor<?x2x?x1xi1>
    %43 = linalg.fill ins(%true : i1) outs(%42 : tensor<?x2x?x1xi1>) -> tensor<?x2x?x1xi1>
    %44 = linalg.generic {indexing_maps = [#map, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%41 : tensor<?x2x?x?xi1>) outs(%43 : tensor<?x2x?x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %54 = arith.andi %in, %out : i1
      linalg.yield %54 : i1
    } -> tensor<?x2x?x1xi1>
    %45 = tensor.empty(%dim, %dim_6, %dim_6) : tensor<?x2x?x?xf32>
    %46 = linalg.generic {indexing_maps = [#map9, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_1 : tensor<f32>) outs(%45 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x2x?x?xf32>
    %47 = tensor.empty(%dim, %dim_6, %dim_6) : tensor<?x2x?x?xf32>
    %48 = linalg.generic {indexing_maps = [#map8, #map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%44, %46, %39 : tensor<?x2x?x1xi1>, tensor<?x2x?x?xf32>, tensor<?x2x?x?xf32>) outs(%47 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: i1, %in_22: f32, %in_23: f32, %out: f32):
      %54 = arith.select %in, %in_22, %in_23 : f32
      linalg.yield %54 : f32
    } -> tensor<?x2x?x?xf32>
    %from_elements_17 = tensor.from_elements %22, %1, %1 : tensor<3xi64>
    %reshape_18 = tensor.reshape %48(%from_elements_17) : (tensor<?x2x?x?xf32>, tensor<3xi64>) -> tensor<?x?x?xf32>
    %reshape_19 = tensor.reshape %7(%from_elements) : (tensor<?x2x?x16xf32>, tensor<3xi64>) -> tensor<?x?x16xf32>
    %49 = tensor.empty(%23, %dim_6) : tensor<?x?x16xf32>
    %50 = linalg.fill ins(%cst : f32) outs(%49 : tensor<?x?x16xf32>) -> tensor<?x?x16xf32>
    %51 = linalg.batch_matmul ins(%reshape_18, %reshape_19 : tensor<?x?x?xf32>, tensor<?x?x16xf32>) outs(%50 : tensor<?x?x16xf32>) -> tensor<?x?x16xf32>
    %from_elements_20 = tensor.from_elements %0, %c2_i64, %1, %c16_i64 : tensor<4xi64>
    %reshape_21 = tensor.reshape %51(%from_elements_20) : (tensor<?x?x16xf32>, tensor<4xi64>) -> tensor<?x2x?x16xf32>
    %52 = tensor.empty(%dim, %dim_6) : tensor<?x2x?x16xf16>
    %53 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape_21 : tensor<?x2x?x16xf32>) outs(%52 : tensor<?x2x?x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %54 = arith.truncf %in : f32 to f16
      linalg.yield %54 : f16
    } -> tensor<?x2x?x16xf16>
    return %53 : tensor<?x2x?x16xf16>
  }
}
