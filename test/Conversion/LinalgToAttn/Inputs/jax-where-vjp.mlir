// {"layers": 1, "causal": true, "options": "", "copies": false, "backward": 1}
#map = affine_map<(d0, d1, d2, d3) -> (d0, d2, d1, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map5 = affine_map<() -> ()>
#map6 = affine_map<(d0, d1, d2, d3) -> ()>
#map7 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map9 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d3, d2)>
#map10 = affine_map<(d0, d1, d2, d3) -> (d0, d2, d3, d1)>
module @jit_step {
  func.func public @main(%arg0: tensor<2x24x2x16xf16>, %arg1: tensor<2x24x2x16xf16>, %arg2: tensor<2x24x2x16xf16>) -> (tensor<2x24x2x16xf16>, tensor<2x24x2x16xf16>, tensor<2x24x2x16xf16>, tensor<2x24x2x16xf16>) {
    %cst = arith.constant 1.000000e+00 : f16
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFC00 : f16
    %cst_2 = arith.constant 2.500000e-01 : f16
    %cst_3 = arith.constant 0.000000e+00 : f16
    %cst_4 = arith.constant dense<[[true, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, false, false, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, false, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, false, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, false, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false], [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true]]> : tensor<24x24xi1>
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
    %collapsed_5 = tensor.collapse_shape %3 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %4 = tensor.empty() : tensor<4x24x24xf16>
    %5 = linalg.fill ins(%cst_3 : f16) outs(%4 : tensor<4x24x24xf16>) -> tensor<4x24x24xf16>
    %6 = linalg.batch_matmul ins(%collapsed, %collapsed_5 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%5 : tensor<4x24x24xf16>) -> tensor<4x24x24xf16>
    %expanded = tensor.expand_shape %6 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %7 = tensor.empty() : tensor<2x2x24x24xf16>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %74 = arith.mulf %in, %cst_2 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %9 = tensor.empty() : tensor<2x2x24x24xi1>
    %10 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_4 : tensor<24x24xi1>) outs(%9 : tensor<2x2x24x24xi1>) {
    ^bb0(%in: i1, %out: i1):
      linalg.yield %in : i1
    } -> tensor<2x2x24x24xi1>
    %11 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10, %8 : tensor<2x2x24x24xi1>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: i1, %in_21: f16, %out: f16):
      %74 = arith.select %in, %in_21, %cst_1 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %12 = tensor.empty() : tensor<2x2x24xf16>
    %13 = linalg.fill ins(%cst_1 : f16) outs(%12 : tensor<2x2x24xf16>) -> tensor<2x2x24xf16>
    %14 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%11 : tensor<2x2x24x24xf16>) outs(%13 : tensor<2x2x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %74 = arith.maximumf %out, %in : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24xf16>
    %15 = tensor.empty() : tensor<f16>
    %16 = linalg.generic {indexing_maps = [#map5], iterator_types = []} outs(%15 : tensor<f16>) {
    ^bb0(%out: f16):
      linalg.yield %cst_1 : f16
    } -> tensor<f16>
    %17 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%16 : tensor<f16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %18 = linalg.generic {indexing_maps = [#map1, #map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10, %8, %17 : tensor<2x2x24x24xi1>, tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: i1, %in_21: f16, %in_22: f16, %out: f16):
      %74 = arith.select %in, %in_21, %in_22 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %19 = linalg.generic {indexing_maps = [#map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14 : tensor<2x2x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %20 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%18, %19 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_21: f16, %out: f16):
      %74 = arith.subf %in, %in_21 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %21 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20 : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %74 = math.exp %in : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %22 = tensor.empty() : tensor<2x2x24x24xf32>
    %23 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%21 : tensor<2x2x24x24xf16>) outs(%22 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %74 = arith.extf %in : f16 to f32
      linalg.yield %74 : f32
    } -> tensor<2x2x24x24xf32>
    %24 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10, %23 : tensor<2x2x24x24xi1>, tensor<2x2x24x24xf32>) outs(%22 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: i1, %in_21: f32, %out: f32):
      %74 = arith.select %in, %in_21, %cst_0 : f32
      linalg.yield %74 : f32
    } -> tensor<2x2x24x24xf32>
    %25 = tensor.empty() : tensor<2x2x24xf32>
    %26 = linalg.fill ins(%cst_0 : f32) outs(%25 : tensor<2x2x24xf32>) -> tensor<2x2x24xf32>
    %27 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%24 : tensor<2x2x24x24xf32>) outs(%26 : tensor<2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %74 = arith.addf %out, %in : f32
      linalg.yield %74 : f32
    } -> tensor<2x2x24xf32>
    %28 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel"]} ins(%27 : tensor<2x2x24xf32>) outs(%12 : tensor<2x2x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %74 = arith.truncf %in : f32 to f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24xf16>
    %expanded_6 = tensor.expand_shape %28 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf16> into tensor<2x2x24x1xf16>
    %29 = linalg.generic {indexing_maps = [#map8, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_6 : tensor<2x2x24x1xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %30 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%21, %29 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_21: f16, %out: f16):
      %74 = arith.divf %in, %in_21 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %31 = tensor.empty() : tensor<2x2x24x1xf16>
    %32 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_6 : tensor<2x2x24x1xf16>) outs(%31 : tensor<2x2x24x1xf16>) {
    ^bb0(%in: f16, %out: f16):
      %74 = arith.mulf %in, %in : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x1xf16>
    %33 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%32 : tensor<2x2x24x1xf16>) outs(%31 : tensor<2x2x24x1xf16>) {
    ^bb0(%in: f16, %out: f16):
      %74 = arith.divf %cst, %in : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x1xf16>
    %34 = linalg.generic {indexing_maps = [#map5], iterator_types = []} outs(%15 : tensor<f16>) {
    ^bb0(%out: f16):
      linalg.yield %cst_3 : f16
    } -> tensor<f16>
    %35 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%34 : tensor<f16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %36 = linalg.generic {indexing_maps = [#map1, #map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10, %30, %35 : tensor<2x2x24x24xi1>, tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: i1, %in_21: f16, %in_22: f16, %out: f16):
      %74 = arith.select %in, %in_21, %in_22 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %37 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %38 = linalg.generic {indexing_maps = [#map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%36 : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %collapsed_7 = tensor.collapse_shape %37 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %collapsed_8 = tensor.collapse_shape %38 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %39 = tensor.empty() : tensor<4x16x24xf16>
    %40 = linalg.fill ins(%cst_3 : f16) outs(%39 : tensor<4x16x24xf16>) -> tensor<4x16x24xf16>
    %41 = linalg.batch_matmul ins(%collapsed_7, %collapsed_8 : tensor<4x16x24xf16>, tensor<4x24x24xf16>) outs(%40 : tensor<4x16x24xf16>) -> tensor<4x16x24xf16>
    %expanded_9 = tensor.expand_shape %41 [[0, 1], [2], [3]] output_shape [2, 2, 16, 24] : tensor<4x16x24xf16> into tensor<2x2x16x24xf16>
    %42 = tensor.empty() : tensor<2x24x2x16xf16>
    %43 = linalg.generic {indexing_maps = [#map10, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_9 : tensor<2x2x16x24xf16>) outs(%42 : tensor<2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x24x2x16xf16>
    %44 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %45 = linalg.generic {indexing_maps = [#map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%44 : tensor<2x2x16x24xf16>) outs(%0 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x16xf16>
    %collapsed_10 = tensor.collapse_shape %45 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %46 = linalg.batch_matmul ins(%collapsed_10, %collapsed_7 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%5 : tensor<4x24x24xf16>) -> tensor<4x24x24xf16>
    %expanded_11 = tensor.expand_shape %46 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %collapsed_12 = tensor.collapse_shape %44 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %collapsed_13 = tensor.collapse_shape %36 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %47 = linalg.batch_matmul ins(%collapsed_12, %collapsed_13 : tensor<4x16x24xf16>, tensor<4x24x24xf16>) outs(%40 : tensor<4x16x24xf16>) -> tensor<4x16x24xf16>
    %expanded_14 = tensor.expand_shape %47 [[0, 1], [2], [3]] output_shape [2, 2, 16, 24] : tensor<4x16x24xf16> into tensor<2x2x16x24xf16>
    %48 = linalg.generic {indexing_maps = [#map10, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_14 : tensor<2x2x16x24xf16>) outs(%42 : tensor<2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x24x2x16xf16>
    %49 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10, %expanded_11 : tensor<2x2x24x24xi1>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: i1, %in_21: f16, %out: f16):
      %74 = arith.select %in, %in_21, %cst_3 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %50 = linalg.generic {indexing_maps = [#map8, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%33 : tensor<2x2x24x1xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %51 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%49, %50 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_21: f16, %out: f16):
      %74 = arith.mulf %in, %in_21 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %52 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%51, %21 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_21: f16, %out: f16):
      %74 = arith.mulf %in, %in_21 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %53 = linalg.fill ins(%cst_3 : f16) outs(%12 : tensor<2x2x24xf16>) -> tensor<2x2x24xf16>
    %54 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%52 : tensor<2x2x24x24xf16>) outs(%53 : tensor<2x2x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %74 = arith.addf %out, %in : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24xf16>
    %55 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel"]} ins(%54 : tensor<2x2x24xf16>) outs(%12 : tensor<2x2x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %74 = arith.negf %in : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24xf16>
    %56 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel"]} ins(%55 : tensor<2x2x24xf16>) outs(%25 : tensor<2x2x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %74 = arith.extf %in : f16 to f32
      linalg.yield %74 : f32
    } -> tensor<2x2x24xf32>
    %expanded_15 = tensor.expand_shape %56 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf32> into tensor<2x2x24x1xf32>
    %57 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%49, %29 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_21: f16, %out: f16):
      %74 = arith.divf %in, %in_21 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %58 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%expanded_15 : tensor<2x2x24x1xf32>) outs(%26 : tensor<2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %74 = arith.addf %out, %in : f32
      linalg.yield %74 : f32
    } -> tensor<2x2x24xf32>
    %59 = linalg.generic {indexing_maps = [#map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%58 : tensor<2x2x24xf32>) outs(%22 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x24x24xf32>
    %60 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10, %59 : tensor<2x2x24x24xi1>, tensor<2x2x24x24xf32>) outs(%22 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: i1, %in_21: f32, %out: f32):
      %74 = arith.select %in, %in_21, %cst_0 : f32
      linalg.yield %74 : f32
    } -> tensor<2x2x24x24xf32>
    %61 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%60 : tensor<2x2x24x24xf32>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %74 = arith.truncf %in : f32 to f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %62 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%57, %61 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_21: f16, %out: f16):
      %74 = arith.addf %in, %in_21 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %63 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%62, %21 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_21: f16, %out: f16):
      %74 = arith.mulf %in, %in_21 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %64 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10, %63 : tensor<2x2x24x24xi1>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: i1, %in_21: f16, %out: f16):
      %74 = arith.select %in, %in_21, %cst_3 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %65 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%64 : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %74 = arith.mulf %in, %cst_2 : f16
      linalg.yield %74 : f16
    } -> tensor<2x2x24x24xf16>
    %66 = linalg.generic {indexing_maps = [#map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%65 : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %collapsed_16 = tensor.collapse_shape %66 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %67 = tensor.empty() : tensor<4x24x16xf16>
    %68 = linalg.fill ins(%cst_3 : f16) outs(%67 : tensor<4x24x16xf16>) -> tensor<4x24x16xf16>
    %69 = linalg.batch_matmul ins(%collapsed_16, %collapsed : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%68 : tensor<4x24x16xf16>) -> tensor<4x24x16xf16>
    %expanded_17 = tensor.expand_shape %69 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %70 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_17 : tensor<2x2x24x16xf16>) outs(%42 : tensor<2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x24x2x16xf16>
    %71 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x24x2x16xf16>) outs(%0 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x16xf16>
    %collapsed_18 = tensor.collapse_shape %65 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %collapsed_19 = tensor.collapse_shape %71 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %72 = linalg.batch_matmul ins(%collapsed_18, %collapsed_19 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%68 : tensor<4x24x16xf16>) -> tensor<4x24x16xf16>
    %expanded_20 = tensor.expand_shape %72 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %73 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_20 : tensor<2x2x24x16xf16>) outs(%42 : tensor<2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x24x2x16xf16>
    return %43, %73, %70, %48 : tensor<2x24x2x16xf16>, tensor<2x24x2x16xf16>, tensor<2x24x2x16xf16>, tensor<2x24x2x16xf16>
  }
}

