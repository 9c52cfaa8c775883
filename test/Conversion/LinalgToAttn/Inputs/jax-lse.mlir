// {"layers": 1, "causal": true, "options": "finite-masks", "copies": true}
#map = affine_map<(d0, d1, d2, d3, d4) -> (d0, d2, d1, d3, d4)>
#map1 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map6 = affine_map<(d0, d1, d2, d3, d4) -> (d1, d2, d3, d4)>
#map7 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3)>
#map8 = affine_map<(d0, d1, d2, d3, d4) -> (d3, d0, d1, d4, d2)>
#map9 = affine_map<(d0, d1, d2, d3, d4) -> (d1, d3, d4, d0, d2)>
#map10 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d3, d2)>
module @jit__lambda {
  func.func public @main(%arg0: tensor<2x24x2x16xf16>, %arg1: tensor<2x24x2x16xf16>, %arg2: tensor<2x24x2x16xf16>) -> (tensor<2x24x2x16xf16>, tensor<2x24x2xf16>) {
    %cst = arith.constant 0x7F800000 : f32
    %cst_0 = arith.constant 0.000000e+00 : f16
    %cst_1 = arith.constant 0xFF800000 : f32
    %cst_2 = arith.constant -2.38197633E+38 : f32
    %cst_3 = arith.constant 2.500000e-01 : f32
    %cst_4 = arith.constant 0.000000e+00 : f32
    %expanded = tensor.expand_shape %arg0 [[0], [1], [2], [3, 4]] output_shape [2, 24, 2, 1, 16] : tensor<2x24x2x16xf16> into tensor<2x24x2x1x16xf16>
    %0 = tensor.empty() : tensor<2x2x24x1x16xf16>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x24x2x1x16xf16>) outs(%0 : tensor<2x2x24x1x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x1x16xf16>
    %2 = tensor.empty() : tensor<2x2x16x24xf16>
    %3 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %collapsed = tensor.collapse_shape %1 [[0, 1], [2], [3, 4]] : tensor<2x2x24x1x16xf16> into tensor<4x24x16xf16>
    %collapsed_5 = tensor.collapse_shape %3 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %4 = tensor.empty() : tensor<4x24x24xf32>
    %5 = linalg.fill ins(%cst_4 : f32) outs(%4 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %6 = linalg.batch_matmul ins(%collapsed, %collapsed_5 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%5 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %expanded_6 = tensor.expand_shape %6 [[0, 1], [2], [3, 4]] output_shape [2, 2, 24, 1, 24] : tensor<4x24x24xf32> into tensor<2x2x24x1x24xf32>
    %7 = tensor.empty() : tensor<2x2x24x1x24xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%expanded_6 : tensor<2x2x24x1x24xf32>) outs(%7 : tensor<2x2x24x1x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = arith.mulf %in, %cst_3 : f32
      linalg.yield %54 : f32
    } -> tensor<2x2x24x1x24xf32>
    %9 = tensor.empty() : tensor<24x24xi32>
    %10 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel", "parallel"]} outs(%9 : tensor<24x24xi32>) {
    ^bb0(%out: i32):
      %54 = linalg.index 0 : index
      %55 = arith.index_cast %54 : index to i32
      linalg.yield %55 : i32
    } -> tensor<24x24xi32>
    %11 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel", "parallel"]} outs(%9 : tensor<24x24xi32>) {
    ^bb0(%out: i32):
      %54 = linalg.index 1 : index
      %55 = arith.index_cast %54 : index to i32
      linalg.yield %55 : i32
    } -> tensor<24x24xi32>
    %12 = tensor.empty() : tensor<24x24xi1>
    %13 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%10, %11 : tensor<24x24xi32>, tensor<24x24xi32>) outs(%12 : tensor<24x24xi1>) {
    ^bb0(%in: i32, %in_14: i32, %out: i1):
      %54 = arith.cmpi sge, %in, %in_14 : i32
      linalg.yield %54 : i1
    } -> tensor<24x24xi1>
    %14 = tensor.empty() : tensor<2x2x24x24xi1>
    %15 = linalg.generic {indexing_maps = [#map5, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%13 : tensor<24x24xi1>) outs(%14 : tensor<2x2x24x24xi1>) {
    ^bb0(%in: i1, %out: i1):
      linalg.yield %in : i1
    } -> tensor<2x2x24x24xi1>
    %16 = tensor.empty() : tensor<1x2x2x24x24xi1>
    %17 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%15 : tensor<2x2x24x24xi1>) outs(%16 : tensor<1x2x2x24x24xi1>) {
    ^bb0(%in: i1, %out: i1):
      linalg.yield %in : i1
    } -> tensor<1x2x2x24x24xi1>
    %collapsed_7 = tensor.collapse_shape %8 [[0, 1, 2, 3, 4]] : tensor<2x2x24x1x24xf32> into tensor<2304xf32>
    %expanded_8 = tensor.expand_shape %collapsed_7 [[0, 1, 2, 3, 4]] output_shape [1, 2, 2, 24, 24] : tensor<2304xf32> into tensor<1x2x2x24x24xf32>
    %18 = tensor.empty() : tensor<1x2x2x24x24xf32>
    %19 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%17, %expanded_8 : tensor<1x2x2x24x24xi1>, tensor<1x2x2x24x24xf32>) outs(%18 : tensor<1x2x2x24x24xf32>) {
    ^bb0(%in: i1, %in_14: f32, %out: f32):
      %54 = arith.select %in, %in_14, %cst_2 : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24x24xf32>
    %20 = tensor.empty() : tensor<1x2x2x24xf32>
    %21 = linalg.fill ins(%cst_1 : f32) outs(%20 : tensor<1x2x2x24xf32>) -> tensor<1x2x2x24xf32>
    %22 = linalg.generic {indexing_maps = [#map1, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]} ins(%19 : tensor<1x2x2x24x24xf32>) outs(%21 : tensor<1x2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = arith.maximumf %out, %in : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24xf32>
    %23 = linalg.generic {indexing_maps = [#map7, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%22 : tensor<1x2x2x24xf32>) outs(%18 : tensor<1x2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x2x2x24x24xf32>
    %24 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%19, %23 : tensor<1x2x2x24x24xf32>, tensor<1x2x2x24x24xf32>) outs(%18 : tensor<1x2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_14: f32, %out: f32):
      %54 = arith.subf %in, %in_14 : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24x24xf32>
    %25 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%24 : tensor<1x2x2x24x24xf32>) outs(%18 : tensor<1x2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = math.exp %in : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24x24xf32>
    %26 = linalg.fill ins(%cst_4 : f32) outs(%20 : tensor<1x2x2x24xf32>) -> tensor<1x2x2x24xf32>
    %27 = linalg.generic {indexing_maps = [#map1, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]} ins(%25 : tensor<1x2x2x24x24xf32>) outs(%26 : tensor<1x2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = arith.addf %out, %in : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24xf32>
    %28 = linalg.generic {indexing_maps = [#map7, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%27 : tensor<1x2x2x24xf32>) outs(%18 : tensor<1x2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x2x2x24x24xf32>
    %29 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%25, %28 : tensor<1x2x2x24x24xf32>, tensor<1x2x2x24x24xf32>) outs(%18 : tensor<1x2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_14: f32, %out: f32):
      %54 = arith.divf %in, %in_14 : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24x24xf32>
    %30 = tensor.empty() : tensor<1x2x2x24x24xf16>
    %31 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%29 : tensor<1x2x2x24x24xf32>) outs(%30 : tensor<1x2x2x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %54 = arith.truncf %in : f32 to f16
      linalg.yield %54 : f16
    } -> tensor<1x2x2x24x24xf16>
    %32 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %33 = tensor.empty() : tensor<2x2x24x1x24xf16>
    %34 = linalg.generic {indexing_maps = [#map8, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%31 : tensor<1x2x2x24x24xf16>) outs(%33 : tensor<2x2x24x1x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x1x24xf16>
    %collapsed_9 = tensor.collapse_shape %32 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %collapsed_10 = tensor.collapse_shape %34 [[0, 1], [2], [3, 4]] : tensor<2x2x24x1x24xf16> into tensor<4x24x24xf16>
    %35 = tensor.empty() : tensor<4x16x24xf16>
    %36 = linalg.fill ins(%cst_0 : f16) outs(%35 : tensor<4x16x24xf16>) -> tensor<4x16x24xf16>
    %37 = linalg.batch_matmul ins(%collapsed_9, %collapsed_10 : tensor<4x16x24xf16>, tensor<4x24x24xf16>) outs(%36 : tensor<4x16x24xf16>) -> tensor<4x16x24xf16>
    %expanded_11 = tensor.expand_shape %37 [[0, 1], [2], [3, 4]] output_shape [2, 2, 16, 1, 24] : tensor<4x16x24xf16> into tensor<2x2x16x1x24xf16>
    %38 = tensor.empty() : tensor<1x2x24x2x16xf16>
    %39 = linalg.generic {indexing_maps = [#map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%expanded_11 : tensor<2x2x16x1x24xf16>) outs(%38 : tensor<1x2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<1x2x24x2x16xf16>
    %40 = tensor.empty() : tensor<1x2x2x24xi1>
    %41 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%22 : tensor<1x2x2x24xf32>) outs(%40 : tensor<1x2x2x24xi1>) {
    ^bb0(%in: f32, %out: i1):
      %54 = math.absf %in : f32
      %55 = arith.cmpf one, %54, %cst : f32
      linalg.yield %55 : i1
    } -> tensor<1x2x2x24xi1>
    %42 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%41, %22 : tensor<1x2x2x24xi1>, tensor<1x2x2x24xf32>) outs(%20 : tensor<1x2x2x24xf32>) {
    ^bb0(%in: i1, %in_14: f32, %out: f32):
      %54 = arith.select %in, %in_14, %cst_4 : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24xf32>
    %43 = linalg.generic {indexing_maps = [#map7, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%42 : tensor<1x2x2x24xf32>) outs(%18 : tensor<1x2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x2x2x24x24xf32>
    %44 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%19, %43 : tensor<1x2x2x24x24xf32>, tensor<1x2x2x24x24xf32>) outs(%18 : tensor<1x2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_14: f32, %out: f32):
      %54 = arith.subf %in, %in_14 : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24x24xf32>
    %45 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%44 : tensor<1x2x2x24x24xf32>) outs(%18 : tensor<1x2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = math.exp %in : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24x24xf32>
    %46 = linalg.generic {indexing_maps = [#map1, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]} ins(%45 : tensor<1x2x2x24x24xf32>) outs(%26 : tensor<1x2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = arith.addf %out, %in : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24xf32>
    %47 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46 : tensor<1x2x2x24xf32>) outs(%20 : tensor<1x2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = math.absf %in : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24xf32>
    %48 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%47 : tensor<1x2x2x24xf32>) outs(%20 : tensor<1x2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %54 = math.log %in : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24xf32>
    %49 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%48, %42 : tensor<1x2x2x24xf32>, tensor<1x2x2x24xf32>) outs(%20 : tensor<1x2x2x24xf32>) {
    ^bb0(%in: f32, %in_14: f32, %out: f32):
      %54 = arith.addf %in, %in_14 : f32
      linalg.yield %54 : f32
    } -> tensor<1x2x2x24xf32>
    %50 = tensor.empty() : tensor<1x2x2x24xf16>
    %51 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%49 : tensor<1x2x2x24xf32>) outs(%50 : tensor<1x2x2x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %54 = arith.truncf %in : f32 to f16
      linalg.yield %54 : f16
    } -> tensor<1x2x2x24xf16>
    %52 = tensor.empty() : tensor<1x2x24x2xf16>
    %53 = linalg.generic {indexing_maps = [#map10, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%51 : tensor<1x2x2x24xf16>) outs(%52 : tensor<1x2x24x2xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<1x2x24x2xf16>
    %collapsed_12 = tensor.collapse_shape %39 [[0, 1], [2], [3], [4]] : tensor<1x2x24x2x16xf16> into tensor<2x24x2x16xf16>
    %collapsed_13 = tensor.collapse_shape %53 [[0, 1], [2], [3]] : tensor<1x2x24x2xf16> into tensor<2x24x2xf16>
    return %collapsed_12, %collapsed_13 : tensor<2x24x2x16xf16>, tensor<2x24x2xf16>
  }
}

