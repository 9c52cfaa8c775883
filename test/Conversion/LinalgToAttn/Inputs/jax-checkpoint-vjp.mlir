// {"layers": 1, "causal": true, "options": "", "copies": false, "backward": 1}
#map = affine_map<(d0, d1, d2, d3) -> (d0, d2, d1, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>
#map3 = affine_map<() -> ()>
#map4 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map5 = affine_map<(d0, d1, d2, d3) -> ()>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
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
      %88 = arith.mulf %in, %cst_2 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %9 = tensor.empty() : tensor<f16>
    %10 = linalg.generic {indexing_maps = [#map3], iterator_types = []} outs(%9 : tensor<f16>) {
    ^bb0(%out: f16):
      linalg.yield %cst_1 : f16
    } -> tensor<f16>
    %11 = tensor.empty() : tensor<2x2x24x24xi1>
    %12 = linalg.generic {indexing_maps = [#map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_4 : tensor<24x24xi1>) outs(%11 : tensor<2x2x24x24xi1>) {
    ^bb0(%in: i1, %out: i1):
      linalg.yield %in : i1
    } -> tensor<2x2x24x24xi1>
    %13 = linalg.generic {indexing_maps = [#map5, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10 : tensor<f16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %14 = linalg.generic {indexing_maps = [#map1, #map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%12, %8, %13 : tensor<2x2x24x24xi1>, tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: i1, %in_26: f16, %in_27: f16, %out: f16):
      %88 = arith.select %in, %in_26, %in_27 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %15 = tensor.empty() : tensor<2x2x24xf16>
    %16 = linalg.fill ins(%cst_1 : f16) outs(%15 : tensor<2x2x24xf16>) -> tensor<2x2x24xf16>
    %17 = linalg.generic {indexing_maps = [#map1, #map6], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%14 : tensor<2x2x24x24xf16>) outs(%16 : tensor<2x2x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %88 = arith.maximumf %out, %in : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24xf16>
    %18 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%17 : tensor<2x2x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %19 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14, %18 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %88 = arith.subf %in, %in_26 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %20 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%19 : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %88 = math.exp %in : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %21 = tensor.empty() : tensor<2x2x24x24xf32>
    %22 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20 : tensor<2x2x24x24xf16>) outs(%21 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %88 = arith.extf %in : f16 to f32
      linalg.yield %88 : f32
    } -> tensor<2x2x24x24xf32>
    %23 = tensor.empty() : tensor<2x2x24xf32>
    %24 = linalg.fill ins(%cst_0 : f32) outs(%23 : tensor<2x2x24xf32>) -> tensor<2x2x24xf32>
    %25 = linalg.generic {indexing_maps = [#map1, #map6], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%22 : tensor<2x2x24x24xf32>) outs(%24 : tensor<2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = arith.addf %out, %in : f32
      linalg.yield %88 : f32
    } -> tensor<2x2x24xf32>
    %26 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel"]} ins(%25 : tensor<2x2x24xf32>) outs(%15 : tensor<2x2x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %88 = arith.truncf %in : f32 to f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24xf16>
    %expanded_6 = tensor.expand_shape %26 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf16> into tensor<2x2x24x1xf16>
    %27 = linalg.generic {indexing_maps = [#map8, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_6 : tensor<2x2x24x1xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %28 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20, %27 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %88 = arith.divf %in, %in_26 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %29 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %30 = linalg.generic {indexing_maps = [#map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%28 : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %collapsed_7 = tensor.collapse_shape %29 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %collapsed_8 = tensor.collapse_shape %30 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %31 = tensor.empty() : tensor<4x16x24xf16>
    %32 = linalg.fill ins(%cst_3 : f16) outs(%31 : tensor<4x16x24xf16>) -> tensor<4x16x24xf16>
    %33 = linalg.batch_matmul ins(%collapsed_7, %collapsed_8 : tensor<4x16x24xf16>, tensor<4x24x24xf16>) outs(%32 : tensor<4x16x24xf16>) -> tensor<4x16x24xf16>
    %expanded_9 = tensor.expand_shape %33 [[0, 1], [2], [3]] output_shape [2, 2, 16, 24] : tensor<4x16x24xf16> into tensor<2x2x16x24xf16>
    %34 = tensor.empty() : tensor<2x24x2x16xf16>
    %35 = linalg.generic {indexing_maps = [#map10, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_9 : tensor<2x2x16x24xf16>) outs(%34 : tensor<2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x24x2x16xf16>
    %36 = tensor.cast %cst_4 : tensor<24x24xi1> to tensor<24x24xi1>
    %37 = tensor.cast %arg0 : tensor<2x24x2x16xf16> to tensor<2x24x2x16xf16>
    %38 = tensor.cast %arg1 : tensor<2x24x2x16xf16> to tensor<2x24x2x16xf16>
    %39 = tensor.cast %arg2 : tensor<2x24x2x16xf16> to tensor<2x24x2x16xf16>
    %40 = tensor.cast %arg0 : tensor<2x24x2x16xf16> to tensor<2x24x2x16xf16>
    %41 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%37 : tensor<2x24x2x16xf16>) outs(%0 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x16xf16>
    %42 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%38 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %collapsed_10 = tensor.collapse_shape %41 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %collapsed_11 = tensor.collapse_shape %42 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %43 = linalg.batch_matmul ins(%collapsed_10, %collapsed_11 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%5 : tensor<4x24x24xf16>) -> tensor<4x24x24xf16>
    %expanded_12 = tensor.expand_shape %43 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %44 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_12 : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %88 = arith.mulf %in, %cst_2 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %45 = linalg.generic {indexing_maps = [#map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%36 : tensor<24x24xi1>) outs(%11 : tensor<2x2x24x24xi1>) {
    ^bb0(%in: i1, %out: i1):
      linalg.yield %in : i1
    } -> tensor<2x2x24x24xi1>
    %46 = linalg.generic {indexing_maps = [#map1, #map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%45, %44, %13 : tensor<2x2x24x24xi1>, tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: i1, %in_26: f16, %in_27: f16, %out: f16):
      %88 = arith.select %in, %in_26, %in_27 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %47 = linalg.generic {indexing_maps = [#map1, #map6], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%46 : tensor<2x2x24x24xf16>) outs(%16 : tensor<2x2x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %88 = arith.maximumf %out, %in : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24xf16>
    %48 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%47 : tensor<2x2x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %49 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %48 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %88 = arith.subf %in, %in_26 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %50 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%49 : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %88 = math.exp %in : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %51 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50 : tensor<2x2x24x24xf16>) outs(%21 : tensor<2x2x24x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %88 = arith.extf %in : f16 to f32
      linalg.yield %88 : f32
    } -> tensor<2x2x24x24xf32>
    %52 = linalg.generic {indexing_maps = [#map1, #map6], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%51 : tensor<2x2x24x24xf32>) outs(%24 : tensor<2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = arith.addf %out, %in : f32
      linalg.yield %88 : f32
    } -> tensor<2x2x24xf32>
    %53 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel"]} ins(%52 : tensor<2x2x24xf32>) outs(%15 : tensor<2x2x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %88 = arith.truncf %in : f32 to f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24xf16>
    %expanded_13 = tensor.expand_shape %53 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf16> into tensor<2x2x24x1xf16>
    %54 = linalg.generic {indexing_maps = [#map8, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_13 : tensor<2x2x24x1xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %55 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50, %54 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %88 = arith.divf %in, %in_26 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %56 = tensor.empty() : tensor<2x2x24x1xf16>
    %57 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_13 : tensor<2x2x24x1xf16>) outs(%56 : tensor<2x2x24x1xf16>) {
    ^bb0(%in: f16, %out: f16):
      %88 = arith.mulf %in, %in : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x1xf16>
    %58 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%57 : tensor<2x2x24x1xf16>) outs(%56 : tensor<2x2x24x1xf16>) {
    ^bb0(%in: f16, %out: f16):
      %88 = arith.divf %cst, %in : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x1xf16>
    %59 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%40 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %60 = linalg.generic {indexing_maps = [#map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%59 : tensor<2x2x16x24xf16>) outs(%0 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x16xf16>
    %61 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%39 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %collapsed_14 = tensor.collapse_shape %60 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %collapsed_15 = tensor.collapse_shape %61 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %62 = linalg.batch_matmul ins(%collapsed_14, %collapsed_15 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%5 : tensor<4x24x24xf16>) -> tensor<4x24x24xf16>
    %expanded_16 = tensor.expand_shape %62 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %collapsed_17 = tensor.collapse_shape %59 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %collapsed_18 = tensor.collapse_shape %55 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %63 = linalg.batch_matmul ins(%collapsed_17, %collapsed_18 : tensor<4x16x24xf16>, tensor<4x24x24xf16>) outs(%32 : tensor<4x16x24xf16>) -> tensor<4x16x24xf16>
    %expanded_19 = tensor.expand_shape %63 [[0, 1], [2], [3]] output_shape [2, 2, 16, 24] : tensor<4x16x24xf16> into tensor<2x2x16x24xf16>
    %64 = linalg.generic {indexing_maps = [#map10, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_19 : tensor<2x2x16x24xf16>) outs(%34 : tensor<2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x24x2x16xf16>
    %65 = linalg.generic {indexing_maps = [#map8, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%58 : tensor<2x2x24x1xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %66 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_16, %65 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %88 = arith.mulf %in, %in_26 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %67 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%66, %50 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %88 = arith.mulf %in, %in_26 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %68 = linalg.fill ins(%cst_3 : f16) outs(%15 : tensor<2x2x24xf16>) -> tensor<2x2x24xf16>
    %69 = linalg.generic {indexing_maps = [#map1, #map6], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%67 : tensor<2x2x24x24xf16>) outs(%68 : tensor<2x2x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %88 = arith.addf %out, %in : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24xf16>
    %70 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel"]} ins(%69 : tensor<2x2x24xf16>) outs(%15 : tensor<2x2x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %88 = arith.negf %in : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24xf16>
    %71 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel"]} ins(%70 : tensor<2x2x24xf16>) outs(%23 : tensor<2x2x24xf32>) {
    ^bb0(%in: f16, %out: f32):
      %88 = arith.extf %in : f16 to f32
      linalg.yield %88 : f32
    } -> tensor<2x2x24xf32>
    %expanded_20 = tensor.expand_shape %71 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf32> into tensor<2x2x24x1xf32>
    %72 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_16, %54 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %88 = arith.divf %in, %in_26 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %73 = linalg.generic {indexing_maps = [#map1, #map6], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%expanded_20 : tensor<2x2x24x1xf32>) outs(%24 : tensor<2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = arith.addf %out, %in : f32
      linalg.yield %88 : f32
    } -> tensor<2x2x24xf32>
    %74 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel"]} ins(%73 : tensor<2x2x24xf32>) outs(%15 : tensor<2x2x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %88 = arith.truncf %in : f32 to f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24xf16>
    %75 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%74 : tensor<2x2x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %76 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%72, %75 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %88 = arith.addf %in, %in_26 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %77 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%76, %50 : tensor<2x2x24x24xf16>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %88 = arith.mulf %in, %in_26 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %78 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%45, %77 : tensor<2x2x24x24xi1>, tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: i1, %in_26: f16, %out: f16):
      %88 = arith.select %in, %in_26, %cst_3 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %79 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%78 : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %88 = arith.mulf %in, %cst_2 : f16
      linalg.yield %88 : f16
    } -> tensor<2x2x24x24xf16>
    %80 = linalg.generic {indexing_maps = [#map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%79 : tensor<2x2x24x24xf16>) outs(%7 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x24xf16>
    %collapsed_21 = tensor.collapse_shape %80 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %81 = tensor.empty() : tensor<4x24x16xf16>
    %82 = linalg.fill ins(%cst_3 : f16) outs(%81 : tensor<4x24x16xf16>) -> tensor<4x24x16xf16>
    %83 = linalg.batch_matmul ins(%collapsed_21, %collapsed_10 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%82 : tensor<4x24x16xf16>) -> tensor<4x24x16xf16>
    %expanded_22 = tensor.expand_shape %83 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %84 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_22 : tensor<2x2x24x16xf16>) outs(%34 : tensor<2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x24x2x16xf16>
    %85 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%38 : tensor<2x24x2x16xf16>) outs(%0 : tensor<2x2x24x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x16xf16>
    %collapsed_23 = tensor.collapse_shape %79 [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %collapsed_24 = tensor.collapse_shape %85 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %86 = linalg.batch_matmul ins(%collapsed_23, %collapsed_24 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%82 : tensor<4x24x16xf16>) -> tensor<4x24x16xf16>
    %expanded_25 = tensor.expand_shape %86 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    %87 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_25 : tensor<2x2x24x16xf16>) outs(%34 : tensor<2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x24x2x16xf16>
    return %35, %87, %84, %64 : tensor<2x24x2x16xf16>, tensor<2x24x2x16xf16>, tensor<2x24x2x16xf16>, tensor<2x24x2x16xf16>
  }
}

