// {"layers": 1, "causal": false, "options": "", "copies": false, "backward": 0}
#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0) -> (d0)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d1, d3)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<2x2x24x16xf16>, %arg1: tensor<2x2x24x16xf16>, %arg2: tensor<2x2x24x16xf16>) -> tensor<2x2x24x16xf16> {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFC00 : f16
    %cst_1 = arith.constant 0xFF800000 : f32
    %cst_2 = arith.constant dense_resource<torch_tensor_2_torch.float32> : tensor<2xf32>
    %cst_3 = arith.constant 2.500000e-01 : f16
    %0 = tensor.empty() : tensor<2x2x16x24xf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<2x2x24x16xf16>) outs(%0 : tensor<2x2x16x24xf16>) permutation = [0, 1, 3, 2] 
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %collapsed_4 = tensor.collapse_shape %transposed [[0, 1], [2], [3]] : tensor<2x2x16x24xf16> into tensor<4x16x24xf16>
    %1 = tensor.empty() : tensor<4x24x24xf32>
    %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %3 = linalg.batch_matmul ins(%collapsed, %collapsed_4 : tensor<4x24x16xf16>, tensor<4x16x24xf16>) outs(%2 : tensor<4x24x24xf32>) -> tensor<4x24x24xf32>
    %4 = tensor.empty() : tensor<4x24x24xf16>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%3 : tensor<4x24x24xf32>) outs(%4 : tensor<4x24x24xf16>) {
    ^bb0(%in: f32, %out: f16):
      %36 = arith.truncf %in : f32 to f16
      linalg.yield %36 : f16
    } -> tensor<4x24x24xf16>
    %expanded = tensor.expand_shape %5 [[0, 1], [2], [3]] output_shape [2, 2, 24, 24] : tensor<4x24x24xf16> into tensor<2x2x24x24xf16>
    %6 = tensor.empty() : tensor<2x2x24x24xf16>
    %7 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x2x24x24xf16>) outs(%6 : tensor<2x2x24x24xf16>) {
    ^bb0(%in: f16, %out: f16):
      %36 = arith.mulf %in, %cst_3 : f16
      linalg.yield %36 : f16
    } -> tensor<2x2x24x24xf16>
    %8 = tensor.empty() : tensor<2xf16>
    %9 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel"]} ins(%cst_2 : tensor<2xf32>) outs(%8 : tensor<2xf16>) {
    ^bb0(%in: f32, %out: f16):
      %36 = arith.truncf %in : f32 to f16
      linalg.yield %36 : f16
    } -> tensor<2xf16>
    %10 = tensor.empty() : tensor<2x2x24x1xf16>
    %expanded_5 = tensor.expand_shape %9 [[0, 1]] output_shape [2, 1] : tensor<2xf16> into tensor<2x1xf16>
    %11 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_5 : tensor<2x1xf16>) outs(%10 : tensor<2x2x24x1xf16>) {
    ^bb0(%in: f16, %out: f16):
      linalg.yield %in : f16
    } -> tensor<2x2x24x1xf16>
    %concat = tensor.concat dim(3) %7, %11 : (tensor<2x2x24x24xf16>, tensor<2x2x24x1xf16>) -> tensor<2x2x24x25xf16>
    %12 = tensor.empty() : tensor<2x2x24xi64>
    %13 = linalg.fill ins(%c0_i64 : i64) outs(%12 : tensor<2x2x24xi64>) -> tensor<2x2x24xi64>
    %14 = tensor.empty() : tensor<2x2x24xf16>
    %15 = linalg.fill ins(%cst_0 : f16) outs(%14 : tensor<2x2x24xf16>) -> tensor<2x2x24xf16>
    %16:2 = linalg.generic {indexing_maps = [#map1, #map4, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%concat : tensor<2x2x24x25xf16>) outs(%15, %13 : tensor<2x2x24xf16>, tensor<2x2x24xi64>) {
    ^bb0(%in: f16, %out: f16, %out_11: i64):
      %36 = linalg.index 3 : index
      %37 = arith.index_cast %36 : index to i64
      %38 = arith.maximumf %in, %out : f16
      %39 = arith.cmpf ogt, %in, %out : f16
      %40 = arith.select %39, %37, %out_11 : i64
      linalg.yield %38, %40 : f16, i64
    } -> (tensor<2x2x24xf16>, tensor<2x2x24xi64>)
    %expanded_6 = tensor.expand_shape %16#0 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf16> into tensor<2x2x24x1xf16>
    %17 = tensor.empty() : tensor<2x2x24x25xf16>
    %18 = linalg.generic {indexing_maps = [#map1, #map5, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%concat, %expanded_6 : tensor<2x2x24x25xf16>, tensor<2x2x24x1xf16>) outs(%17 : tensor<2x2x24x25xf16>) {
    ^bb0(%in: f16, %in_11: f16, %out: f16):
      %36 = arith.subf %in, %in_11 : f16
      linalg.yield %36 : f16
    } -> tensor<2x2x24x25xf16>
    %19 = tensor.empty() : tensor<2x2x24x25xf32>
    %20 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%18 : tensor<2x2x24x25xf16>) outs(%19 : tensor<2x2x24x25xf32>) {
    ^bb0(%in: f16, %out: f32):
      %36 = arith.extf %in : f16 to f32
      linalg.yield %36 : f32
    } -> tensor<2x2x24x25xf32>
    %21 = tensor.empty() : tensor<2x2x24xf32>
    %22 = linalg.fill ins(%cst_1 : f32) outs(%21 : tensor<2x2x24xf32>) -> tensor<2x2x24xf32>
    %23:2 = linalg.generic {indexing_maps = [#map1, #map4, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%20 : tensor<2x2x24x25xf32>) outs(%22, %13 : tensor<2x2x24xf32>, tensor<2x2x24xi64>) {
    ^bb0(%in: f32, %out: f32, %out_11: i64):
      %36 = linalg.index 3 : index
      %37 = arith.index_cast %36 : index to i64
      %38 = arith.maximumf %in, %out : f32
      %39 = arith.cmpf ogt, %in, %out : f32
      %40 = arith.select %39, %37, %out_11 : i64
      linalg.yield %38, %40 : f32, i64
    } -> (tensor<2x2x24xf32>, tensor<2x2x24xi64>)
    %expanded_7 = tensor.expand_shape %23#0 [[0], [1], [2, 3]] output_shape [2, 2, 24, 1] : tensor<2x2x24xf32> into tensor<2x2x24x1xf32>
    %24 = linalg.generic {indexing_maps = [#map1, #map5, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20, %expanded_7 : tensor<2x2x24x25xf32>, tensor<2x2x24x1xf32>) outs(%19 : tensor<2x2x24x25xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %36 = arith.subf %in, %in_11 : f32
      linalg.yield %36 : f32
    } -> tensor<2x2x24x25xf32>
    %25 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%24 : tensor<2x2x24x25xf32>) outs(%19 : tensor<2x2x24x25xf32>) {
    ^bb0(%in: f32, %out: f32):
      %36 = math.exp %in : f32
      linalg.yield %36 : f32
    } -> tensor<2x2x24x25xf32>
    %26 = tensor.empty() : tensor<2x2x24x1xf32>
    %27 = linalg.fill ins(%cst : f32) outs(%26 : tensor<2x2x24x1xf32>) -> tensor<2x2x24x1xf32>
    %28 = linalg.generic {indexing_maps = [#map1, #map5], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%25 : tensor<2x2x24x25xf32>) outs(%27 : tensor<2x2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %36 = arith.addf %in, %out : f32
      linalg.yield %36 : f32
    } -> tensor<2x2x24x1xf32>
    %29 = linalg.generic {indexing_maps = [#map1, #map5, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%25, %28 : tensor<2x2x24x25xf32>, tensor<2x2x24x1xf32>) outs(%19 : tensor<2x2x24x25xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %36 = arith.divf %in, %in_11 : f32
      linalg.yield %36 : f32
    } -> tensor<2x2x24x25xf32>
    %30 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%29 : tensor<2x2x24x25xf32>) outs(%17 : tensor<2x2x24x25xf16>) {
    ^bb0(%in: f32, %out: f16):
      %36 = arith.truncf %in : f32 to f16
      linalg.yield %36 : f16
    } -> tensor<2x2x24x25xf16>
    %extracted_slice = tensor.extract_slice %30[0, 0, 0, 0] [2, 2, 24, 24] [1, 1, 1, 1] : tensor<2x2x24x25xf16> to tensor<2x2x24x24xf16>
    %collapsed_8 = tensor.collapse_shape %extracted_slice [[0, 1], [2], [3]] : tensor<2x2x24x24xf16> into tensor<4x24x24xf16>
    %collapsed_9 = tensor.collapse_shape %arg2 [[0, 1], [2], [3]] : tensor<2x2x24x16xf16> into tensor<4x24x16xf16>
    %31 = tensor.empty() : tensor<4x24x16xf32>
    %32 = linalg.fill ins(%cst : f32) outs(%31 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %33 = linalg.batch_matmul ins(%collapsed_8, %collapsed_9 : tensor<4x24x24xf16>, tensor<4x24x16xf16>) outs(%32 : tensor<4x24x16xf32>) -> tensor<4x24x16xf32>
    %34 = tensor.empty() : tensor<4x24x16xf16>
    %35 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%33 : tensor<4x24x16xf32>) outs(%34 : tensor<4x24x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %36 = arith.truncf %in : f32 to f16
      linalg.yield %36 : f16
    } -> tensor<4x24x16xf16>
    %expanded_10 = tensor.expand_shape %35 [[0, 1], [2], [3]] output_shape [2, 2, 24, 16] : tensor<4x24x16xf16> into tensor<2x2x24x16xf16>
    return %expanded_10 : tensor<2x2x24x16xf16>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_2_torch.float32: "0x040000000000C03F000000BF"
    }
  }
#-}
