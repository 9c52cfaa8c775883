// {"layers": 1, "causal": true, "options": "finite-masks", "copies": false}
#map = affine_map<(d0, d1, d2, d3, d4) -> (d0, d2, d1, d3, d4)>
#map1 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map6 = affine_map<(d0, d1, d2, d3, d4) -> (d1, d2, d3, d4)>
#map7 = affine_map<(d0, d1, d2, d3, d4) -> (d1, d2, d3, d0, d4)>
#map8 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3)>
#map9 = affine_map<(d0, d1, d2, d3, d4) -> (d3, d0, d1, d4, d2)>
#map10 = affine_map<(d0, d1, d2, d3, d4) -> (d1, d3, d4, d0, d2)>
#map11 = affine_map<(d0, d1, d2, d3, d4) -> (d3, d0, d1, d2, d4)>
module @jit_library {
  func.func public @main(%arg0: tensor<2x24x4x16xf16>, %arg1: tensor<2x24x2x16xf16>, %arg2: tensor<2x24x2x16xf16>) -> tensor<2x24x4x16xf16> {
    %cst = arith.constant 0.000000e+00 : f16
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant -2.38197633E+38 : f32
    %cst_2 = arith.constant 2.500000e-01 : f32
    %cst_3 = arith.constant 0.000000e+00 : f32
    %expanded = tensor.expand_shape %arg0 [[0], [1], [2, 3], [4]] output_shape [2, 24, 2, 2, 16] : tensor<2x24x4x16xf16> into tensor<2x24x2x2x16xf16>
    %0 = tensor.empty() : tensor<2x2x24x2x16xf16>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x24x2x2x16xf16>) outs(%0 : tensor<2x2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x2x16xf16>
    %2 = tensor.empty() : tensor<2x2x16x24xf16>
    %3 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %collapsed = tensor.collapse_shape %1 [[0, 1], [2, 3], [4]] : tensor<2x2x24x2x16xf16> into tensor<4x48x16xf16>
    %collapsed_4 = tensor.collapse_shape %3 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %4 = tensor.empty() : tensor<4x48x24xf32>
    %5 = linalg.fill ins(%cst_3 : f32) outs(%4 : tensor<4x48x24xf32>) -> tensor<4x48x24xf32>
    %6 = linalg.batch_matmul ins(%collapsed, %collapsed_4 : tensor<4x48x16xf16>, tensor<4x16x24xf16>) outs(%5 : tensor<4x48x24xf32>) -> tensor<4x48x24xf32>
    %expanded_5 = tensor.expand_shape %6 [[0, 1], [2, 3], [4]] output_shape [2, 2, 24, 2, 24] : tensor<4x48x24xf32> into tensor<2x2x24x2x24xf32>
    %7 = tensor.empty() : tensor<2x2x24x2x24xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%expanded_5 : tensor<2x2x24x2x24xf32>) outs(%7 : tensor<2x2x24x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %42 = arith.mulf %in, %cst_2 : f32
      linalg.yield %42 : f32
    } -> tensor<2x2x24x2x24xf32>
    %9 = tensor.empty() : tensor<24x24xi32>
    %10 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel", "parallel"]} outs(%9 : tensor<24x24xi32>) {
    ^bb0(%out: i32):
      %42 = linalg.index 0 : index
      %43 = arith.index_cast %42 : index to i32
      linalg.yield %43 : i32
    } -> tensor<24x24xi32>
    %11 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel", "parallel"]} outs(%9 : tensor<24x24xi32>) {
    ^bb0(%out: i32):
      %42 = linalg.index 1 : index
      %43 = arith.index_cast %42 : index to i32
      linalg.yield %43 : i32
    } -> tensor<24x24xi32>
    %12 = tensor.empty() : tensor<24x24xi1>
    %13 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%10, %11 : tensor<24x24xi32>, tensor<24x24xi32>) outs(%12 : tensor<24x24xi1>) {
    ^bb0(%in: i32, %in_10: i32, %out: i1):
      %42 = arith.cmpi sge, %in, %in_10 : i32
      linalg.yield %42 : i1
    } -> tensor<24x24xi1>
    %14 = tensor.empty() : tensor<2x2x24x24xi1>
    %15 = linalg.generic {indexing_maps = [#map5, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%13 : tensor<24x24xi1>) outs(%14 : tensor<2x2x24x24xi1>) {
    ^bb0(%in: i1, %out: i1):
      linalg.yield %in : i1
    } -> tensor<2x2x24x24xi1>
    %16 = tensor.empty() : tensor<2x2x2x24x24xi1>
    %17 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%15 : tensor<2x2x24x24xi1>) outs(%16 : tensor<2x2x2x24x24xi1>) {
    ^bb0(%in: i1, %out: i1):
      linalg.yield %in : i1
    } -> tensor<2x2x2x24x24xi1>
    %18 = tensor.empty() : tensor<2x2x2x24x24xf32>
    %19 = linalg.generic {indexing_maps = [#map7, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%8 : tensor<2x2x24x2x24xf32>) outs(%18 : tensor<2x2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x2x24x24xf32>
    %20 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%17, %19 : tensor<2x2x2x24x24xi1>, tensor<2x2x2x24x24xf32>) outs(%18 : tensor<2x2x2x24x24xf32>) {
    ^bb0(%in: i1, %in_10: f32, %out: f32):
      %42 = arith.select %in, %in_10, %cst_1 : f32
      linalg.yield %42 : f32
    } -> tensor<2x2x2x24x24xf32>
    %21 = tensor.empty() : tensor<2x2x2x24xf32>
    %22 = linalg.fill ins(%cst_0 : f32) outs(%21 : tensor<2x2x2x24xf32>) -> tensor<2x2x2x24xf32>
    %23 = linalg.generic {indexing_maps = [#map1, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]} ins(%20 : tensor<2x2x2x24x24xf32>) outs(%22 : tensor<2x2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %42 = arith.maximumf %out, %in : f32
      linalg.yield %42 : f32
    } -> tensor<2x2x2x24xf32>
    %24 = linalg.generic {indexing_maps = [#map8, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%23 : tensor<2x2x2x24xf32>) outs(%18 : tensor<2x2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x2x24x24xf32>
    %25 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%20, %24 : tensor<2x2x2x24x24xf32>, tensor<2x2x2x24x24xf32>) outs(%18 : tensor<2x2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_10: f32, %out: f32):
      %42 = arith.subf %in, %in_10 : f32
      linalg.yield %42 : f32
    } -> tensor<2x2x2x24x24xf32>
    %26 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%25 : tensor<2x2x2x24x24xf32>) outs(%18 : tensor<2x2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %42 = math.exp %in : f32
      linalg.yield %42 : f32
    } -> tensor<2x2x2x24x24xf32>
    %27 = linalg.fill ins(%cst_3 : f32) outs(%21 : tensor<2x2x2x24xf32>) -> tensor<2x2x2x24xf32>
    %28 = linalg.generic {indexing_maps = [#map1, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]} ins(%26 : tensor<2x2x2x24x24xf32>) outs(%27 : tensor<2x2x2x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %42 = arith.addf %out, %in : f32
      linalg.yield %42 : f32
    } -> tensor<2x2x2x24xf32>
    %29 = linalg.generic {indexing_maps = [#map8, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%28 : tensor<2x2x2x24xf32>) outs(%18 : tensor<2x2x2x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x2x24x24xf32>
    %30 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%26, %29 : tensor<2x2x2x24x24xf32>, tensor<2x2x2x24x24xf32>) outs(%18 : tensor<2x2x2x24x24xf32>) {
    ^bb0(%in: f32, %in_10: f32, %out: f32):
      %42 = arith.divf %in, %in_10 : f32
      linalg.yield %42 : f32
    } -> tensor<2x2x2x24x24xf32>
    %31 = tensor.empty() : tensor<2x2x2x24x24xf16>
    %32 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%30 : tensor<2x2x2x24x24xf32>) outs(%31 : tensor<2x2x2x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %42 = arith.truncf %in : f32 to f16
      linalg.yield %42 : f16
    } -> tensor<2x2x2x24x24xf16>
    %33 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x24x2x16xf16>) outs(%2 : tensor<2x2x16x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x16x24xf16>
    %34 = tensor.empty() : tensor<2x2x24x2x24xf16>
    %35 = linalg.generic {indexing_maps = [#map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%32 : tensor<2x2x2x24x24xf16>) outs(%34 : tensor<2x2x24x2x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x2x24xf16>
    %collapsed_6 = tensor.collapse_shape %33 [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %collapsed_7 = tensor.collapse_shape %35 [[0, 1], [2], [3, 4]] : tensor<2x2x24x2x24xf16> into tensor<4x24x48xf16>
    %36 = tensor.empty() : tensor<4x16x48xf16>
    %37 = linalg.fill ins(%cst : f16) outs(%36 : tensor<4x16x48xf16>) -> tensor<4x16x48xf16>
    %38 = linalg.batch_matmul ins(%collapsed_6, %collapsed_7 : tensor<4x16x24xf16>, tensor<4x24x48xf16>) outs(%37 : tensor<4x16x48xf16>) -> tensor<4x16x48xf16>
    %expanded_8 = tensor.expand_shape %38 [[0, 1], [2], [3, 4]] output_shape [2, 2, 16, 2, 24] : tensor<4x16x48xf16> into tensor<2x2x16x2x24xf16>
    %39 = linalg.generic {indexing_maps = [#map10, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%expanded_8 : tensor<2x2x16x2x24xf16>) outs(%0 : tensor<2x2x24x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x2x16xf16>
    %40 = tensor.empty() : tensor<2x24x2x2x16xf16>
    %41 = linalg.generic {indexing_maps = [#map11, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%39 : tensor<2x2x24x2x16xf16>) outs(%40 : tensor<2x24x2x2x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x24x2x2x16xf16>
    %collapsed_9 = tensor.collapse_shape %41 [[0], [1], [2, 3], [4]] : tensor<2x24x2x2x16xf16> into tensor<2x24x4x16xf16>
    return %collapsed_9 : tensor<2x24x4x16xf16>
  }
}

