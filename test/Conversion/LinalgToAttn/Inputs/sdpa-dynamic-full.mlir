// {"layers": 1, "causal": false, "options": "", "copies": false, "backward": 0}
#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map3 = affine_map<(d0, d1, d2, d3) -> ()>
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
    %cst_2 = arith.constant 0xFFF0000000000000 : f64
    %cst_3 = arith.constant 5.000000e-01 : f32
    %dim = tensor.dim %arg0, %c0 : tensor<?x2x?x16xf16>
    %0 = arith.index_cast %dim : index to i64
    %dim_4 = tensor.dim %arg1, %c2 : tensor<?x2x?x16xf16>
    %1 = arith.index_cast %dim_4 : index to i64
    %dim_5 = tensor.dim %arg0, %c2 : tensor<?x2x?x16xf16>
    %2 = tensor.empty(%dim, %dim_5) : tensor<?x2x?x16xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<?x2x?x16xf16>) outs(%2 : tensor<?x2x?x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %42 = arith.extf %in : f16 to f32
      linalg.yield %42 : f32
    } -> tensor<?x2x?x16xf32>
    %dim_6 = tensor.dim %arg1, %c0 : tensor<?x2x?x16xf16>
    %4 = tensor.empty(%dim_6, %dim_4) : tensor<?x2x?x16xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<?x2x?x16xf16>) outs(%4 : tensor<?x2x?x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %42 = arith.extf %in : f16 to f32
      linalg.yield %42 : f32
    } -> tensor<?x2x?x16xf32>
    %dim_7 = tensor.dim %arg2, %c0 : tensor<?x2x?x16xf16>
    %dim_8 = tensor.dim %arg2, %c2 : tensor<?x2x?x16xf16>
    %6 = tensor.empty(%dim_7, %dim_8) : tensor<?x2x?x16xf32>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<?x2x?x16xf16>) outs(%6 : tensor<?x2x?x16xf32>) {
    ^bb0(%in: f16, %out: f32):
      %42 = arith.extf %in : f16 to f32
      linalg.yield %42 : f32
    } -> tensor<?x2x?x16xf32>
    %8 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%3 : tensor<?x2x?x16xf32>) outs(%2 : tensor<?x2x?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %42 = arith.mulf %in, %cst_3 : f32
      linalg.yield %42 : f32
    } -> tensor<?x2x?x16xf32>
    %9 = tensor.empty(%dim_6, %dim_4) : tensor<?x2x16x?xf32>
    %transposed = linalg.transpose ins(%5 : tensor<?x2x?x16xf32>) outs(%9 : tensor<?x2x16x?xf32>) permutation = [0, 1, 3, 2] 
    %10 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed : tensor<?x2x16x?xf32>) outs(%9 : tensor<?x2x16x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %42 = arith.mulf %in, %cst_3 : f32
      linalg.yield %42 : f32
    } -> tensor<?x2x16x?xf32>
    %11 = arith.muli %0, %c2_i64 : i64
    %from_elements = tensor.from_elements %11, %1, %c16_i64 : tensor<3xi64>
    %reshape = tensor.reshape %8(%from_elements) : (tensor<?x2x?x16xf32>, tensor<3xi64>) -> tensor<?x?x16xf32>
    %from_elements_9 = tensor.from_elements %11, %c16_i64, %1 : tensor<3xi64>
    %reshape_10 = tensor.reshape %10(%from_elements_9) : (tensor<?x2x16x?xf32>, tensor<3xi64>) -> tensor<?x16x?xf32>
    %12 = arith.index_cast %11 : i64 to index
    %13 = tensor.empty(%12, %dim_4, %dim_4) : tensor<?x?x?xf32>
    %14 = linalg.fill ins(%cst : f32) outs(%13 : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %15 = linalg.batch_matmul ins(%reshape, %reshape_10 : tensor<?x?x16xf32>, tensor<?x16x?xf32>) outs(%14 : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %from_elements_11 = tensor.from_elements %0, %c2_i64, %1, %1 : tensor<4xi64>
    %reshape_12 = tensor.reshape %15(%from_elements_11) : (tensor<?x?x?xf32>, tensor<4xi64>) -> tensor<?x2x?x?xf32>
    %16 = tensor.empty(%dim, %dim_4) : tensor<?x2x?xi64>
    %17 = linalg.fill ins(%c0_i64 : i64) outs(%16 : tensor<?x2x?xi64>) -> tensor<?x2x?xi64>
    %18 = tensor.empty(%dim, %dim_4) : tensor<?x2x?xf32>
    %19 = linalg.fill ins(%cst_0 : f32) outs(%18 : tensor<?x2x?xf32>) -> tensor<?x2x?xf32>
    %20:2 = linalg.generic {indexing_maps = [#map, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%reshape_12 : tensor<?x2x?x?xf32>) outs(%19, %17 : tensor<?x2x?xf32>, tensor<?x2x?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_18: i64):
      %42 = linalg.index 3 : index
      %43 = arith.index_cast %42 : index to i64
      %44 = arith.maximumf %in, %out : f32
      %45 = arith.cmpf ogt, %in, %out : f32
      %46 = arith.select %45, %43, %out_18 : i64
      linalg.yield %44, %46 : f32, i64
    } -> (tensor<?x2x?xf32>, tensor<?x2x?xi64>)
    %expanded = tensor.expand_shape %20#0 [[0], [1], [2, 3]] output_shape [%dim, 2, %dim_4, 1] : tensor<?x2x?xf32> into tensor<?x2x?x1xf32>
    %21 = tensor.empty(%dim, %dim_4, %dim_4) : tensor<?x2x?x?xf32>
    %22 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape_12, %expanded : tensor<?x2x?x?xf32>, tensor<?x2x?x1xf32>) outs(%21 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %in_18: f32, %out: f32):
      %42 = arith.subf %in, %in_18 : f32
      linalg.yield %42 : f32
    } -> tensor<?x2x?x?xf32>
    %23 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%22 : tensor<?x2x?x?xf32>) outs(%21 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %42 = math.exp %in : f32
      linalg.yield %42 : f32
    } -> tensor<?x2x?x?xf32>
    %24 = tensor.empty(%dim, %dim_4) : tensor<?x2x?x1xf32>
    %25 = linalg.fill ins(%cst : f32) outs(%24 : tensor<?x2x?x1xf32>) -> tensor<?x2x?x1xf32>
    %26 = linalg.generic {indexing_maps = [#map, #map2], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%23 : tensor<?x2x?x?xf32>) outs(%25 : tensor<?x2x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %42 = arith.addf %in, %out : f32
      linalg.yield %42 : f32
    } -> tensor<?x2x?x1xf32>
    %27 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%23, %26 : tensor<?x2x?x?xf32>, tensor<?x2x?x1xf32>) outs(%21 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %in_18: f32, %out: f32):
      %42 = arith.divf %in, %in_18 : f32
      linalg.yield %42 : f32
    } -> tensor<?x2x?x?xf32>
    %28 = tensor.empty(%dim, %dim_4, %dim_4) : tensor<?x2x?x?xi1>
    %29 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape_12 : tensor<?x2x?x?xf32>) outs(%28 : tensor<?x2x?x?xi1>) {
    ^bb0(%in: f32, %out: i1):
      %42 = arith.extf %in : f32 to f64
      %43 = arith.cmpf oeq, %42, %cst_2 : f64
      linalg.yield %43 : i1
    } -> tensor<?x2x?x?xi1>
    %30 = tensor.empty(%dim, %dim_4) : tensor<?x2x?x1xi1>
    %31 = linalg.fill ins(%true : i1) outs(%30 : tensor<?x2x?x1xi1>) -> tensor<?x2x?x1xi1>
    %32 = linalg.generic {indexing_maps = [#map, #map2], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%29 : tensor<?x2x?x?xi1>) outs(%31 : tensor<?x2x?x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %42 = arith.andi %in, %out : i1
      linalg.yield %42 : i1
    } -> tensor<?x2x?x1xi1>
    %33 = tensor.empty(%dim, %dim_4, %dim_4) : tensor<?x2x?x?xf32>
    %34 = linalg.generic {indexing_maps = [#map3, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_1 : tensor<f32>) outs(%33 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x2x?x?xf32>
    %35 = tensor.empty(%dim, %dim_4, %dim_4) : tensor<?x2x?x?xf32>
    %36 = linalg.generic {indexing_maps = [#map2, #map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%32, %34, %27 : tensor<?x2x?x1xi1>, tensor<?x2x?x?xf32>, tensor<?x2x?x?xf32>) outs(%35 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: i1, %in_18: f32, %in_19: f32, %out: f32):
      %42 = arith.select %in, %in_18, %in_19 : f32
      linalg.yield %42 : f32
    } -> tensor<?x2x?x?xf32>
    %from_elements_13 = tensor.from_elements %11, %1, %1 : tensor<3xi64>
    %reshape_14 = tensor.reshape %36(%from_elements_13) : (tensor<?x2x?x?xf32>, tensor<3xi64>) -> tensor<?x?x?xf32>
    %reshape_15 = tensor.reshape %7(%from_elements) : (tensor<?x2x?x16xf32>, tensor<3xi64>) -> tensor<?x?x16xf32>
    %37 = tensor.empty(%12, %dim_4) : tensor<?x?x16xf32>
    %38 = linalg.fill ins(%cst : f32) outs(%37 : tensor<?x?x16xf32>) -> tensor<?x?x16xf32>
    %39 = linalg.batch_matmul ins(%reshape_14, %reshape_15 : tensor<?x?x?xf32>, tensor<?x?x16xf32>) outs(%38 : tensor<?x?x16xf32>) -> tensor<?x?x16xf32>
    %from_elements_16 = tensor.from_elements %0, %c2_i64, %1, %c16_i64 : tensor<4xi64>
    %reshape_17 = tensor.reshape %39(%from_elements_16) : (tensor<?x?x16xf32>, tensor<4xi64>) -> tensor<?x2x?x16xf32>
    %40 = tensor.empty(%dim, %dim_4) : tensor<?x2x?x16xf16>
    %41 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape_17 : tensor<?x2x?x16xf32>) outs(%40 : tensor<?x2x?x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %42 = arith.truncf %in : f32 to f16
      linalg.yield %42 : f16
    } -> tensor<?x2x?x16xf16>
    return %41 : tensor<?x2x?x16xf16>
  }
}
