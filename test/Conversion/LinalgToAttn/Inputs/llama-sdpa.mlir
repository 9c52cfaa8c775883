// {"layers": 2, "causal": true, "options": "compute-type=f16", "copies": false}
#map = affine_map<(d0, d1, d2) -> (d0, d1)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map2 = affine_map<(d0) -> (d0)>
#map3 = affine_map<(d0, d1) -> (d0, d1)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, 0, d3)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map7 = affine_map<(d0, d1, d2, d3) -> ()>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, 0, 0, 0)>
#map9 = affine_map<(d0, d1, d2, d3) -> (0, 0, 0, d3)>
#map10 = affine_map<(d0, d1, d2, d3) -> (0, d1, d2, d3)>
#map11 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map12 = affine_map<(d0, d1, d2) -> (d2)>
#map13 = affine_map<(d0, d1, d2, d3) -> (0, 0, d2, d3)>
#map14 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d3, d4)>
#map15 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>
#map16 = affine_map<(d0, d1, d2, d3) -> (d0, 0, d2, d3)>
#map17 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<2x24xi64>, %arg1: tensor<2x24xi64>) -> tensor<2x24x32xf32> {
    %c2_i64 = arith.constant 2 : i64
    %c24_i64 = arith.constant 24 : i64
    %c0_i64 = arith.constant 0 : i64
    %c50 = arith.constant 50 : index
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_1 = arith.constant 1.000000e+00 : f32
    %cst_2 = arith.constant dense<0.000000e+00> : tensor<2x4x24x24xf32>
    %cst_3 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_4 = arith.constant dense<0xFF800000> : tensor<f32>
    %cst_5 = arith.constant dense<true> : tensor<i1>
    %cst_6 = arith.constant dense_resource<torch_tensor_32_torch.float32_4> : tensor<32xf32>
    %cst_7 = arith.constant dense_resource<torch_tensor_32_8_torch.float32_1> : tensor<32x8xf32>
    %cst_8 = arith.constant dense_resource<torch_tensor_8_32_torch.float32_3> : tensor<8x32xf32>
    %cst_9 = arith.constant dense_resource<torch_tensor_8_32_torch.float32_2> : tensor<8x32xf32>
    %cst_10 = arith.constant dense_resource<torch_tensor_32_torch.float32_3> : tensor<32xf32>
    %cst_11 = arith.constant dense_resource<torch_tensor_32_32_torch.float32_3> : tensor<32x32xf32>
    %cst_12 = arith.constant dense_resource<torch_tensor_16_32_torch.float32_3> : tensor<16x32xf32>
    %cst_13 = arith.constant dense_resource<torch_tensor_16_32_torch.float32_2> : tensor<16x32xf32>
    %cst_14 = arith.constant dense_resource<torch_tensor_32_32_torch.float32_2> : tensor<32x32xf32>
    %cst_15 = arith.constant dense_resource<torch_tensor_32_torch.float32_2> : tensor<32xf32>
    %cst_16 = arith.constant dense_resource<torch_tensor_32_8_torch.float32> : tensor<32x8xf32>
    %cst_17 = arith.constant dense_resource<torch_tensor_8_32_torch.float32_1> : tensor<8x32xf32>
    %cst_18 = arith.constant dense_resource<torch_tensor_8_32_torch.float32> : tensor<8x32xf32>
    %cst_19 = arith.constant dense_resource<torch_tensor_32_torch.float32_1> : tensor<32xf32>
    %cst_20 = arith.constant dense_resource<torch_tensor_32_32_torch.float32_1> : tensor<32x32xf32>
    %cst_21 = arith.constant 0.59460355750136051 : f64
    %cst_22 = arith.constant 0xFFF0000000000000 : f64
    %cst_23 = arith.constant dense_resource<torch_tensor_16_32_torch.float32_1> : tensor<16x32xf32>
    %cst_24 = arith.constant dense_resource<torch_tensor_16_32_torch.float32> : tensor<16x32xf32>
    %cst_25 = arith.constant dense_resource<torch_tensor_32_32_torch.float32> : tensor<32x32xf32>
    %cst_26 = arith.constant dense_resource<torch_tensor_32_torch.float32> : tensor<32xf32>
    %cst_27 = arith.constant 9.9999999999999995E-7 : f64
    %cst_28 = arith.constant dense_resource<torch_tensor_4_torch.float32> : tensor<4xf32>
    %cst_29 = arith.constant dense_resource<torch_tensor_50_32_torch.float32> : tensor<50x32xf32>
    %cst_30 = arith.constant 3.200000e+01 : f32
    %0 = tensor.empty() : tensor<2x24x32xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x24xi64>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: i64, %out: f32):
      %163 = arith.index_cast %in : i64 to index
      %164 = linalg.index 2 : index
      %165 = arith.cmpi slt, %163, %c50 : index
      cf.assert %165, "index must be smaller than dim size"
      %166 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %166, "index must be larger or equal to 0"
      %extracted = tensor.extract %cst_29[%163, %164] : tensor<50x32xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x24x32xf32>
    %2 = tensor.empty() : tensor<24xi64>
    %3 = linalg.generic {indexing_maps = [#map2], iterator_types = ["parallel"]} outs(%2 : tensor<24xi64>) {
    ^bb0(%out: i64):
      %163 = linalg.index 0 : index
      %164 = arith.index_cast %163 : index to i64
      linalg.yield %164 : i64
    } -> tensor<24xi64>
    %4 = tensor.empty() : tensor<2x24xi1>
    %5 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<2x24xi64>) outs(%4 : tensor<2x24xi1>) {
    ^bb0(%in: i64, %out: i1):
      %163 = arith.cmpi ne, %in, %c0_i64 : i64
      linalg.yield %163 : i1
    } -> tensor<2x24xi1>
    %6 = tensor.empty() : tensor<2xi64>
    %7 = linalg.generic {indexing_maps = [#map2], iterator_types = ["parallel"]} outs(%6 : tensor<2xi64>) {
    ^bb0(%out: i64):
      %163 = linalg.index 0 : index
      %164 = arith.index_cast %163 : index to i64
      linalg.yield %164 : i64
    } -> tensor<2xi64>
    %expanded = tensor.expand_shape %7 [[0, 1, 2, 3]] output_shape [2, 1, 1, 1] : tensor<2xi64> into tensor<2x1x1x1xi64>
    %expanded_31 = tensor.expand_shape %3 [[0, 1, 2, 3]] output_shape [1, 1, 24, 1] : tensor<24xi64> into tensor<1x1x24x1xi64>
    %expanded_32 = tensor.expand_shape %3 [[0, 1, 2, 3]] output_shape [1, 1, 1, 24] : tensor<24xi64> into tensor<1x1x1x24xi64>
    %8 = tensor.empty() : tensor<1x1x24x24xi1>
    %9 = linalg.generic {indexing_maps = [#map4, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_32, %expanded_31 : tensor<1x1x1x24xi64>, tensor<1x1x24x1xi64>) outs(%8 : tensor<1x1x24x24xi1>) {
    ^bb0(%in: i64, %in_107: i64, %out: i1):
      %163 = arith.cmpi sle, %in, %in_107 : i64
      linalg.yield %163 : i1
    } -> tensor<1x1x24x24xi1>
    %10 = linalg.generic {indexing_maps = [#map7, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_5, %9 : tensor<i1>, tensor<1x1x24x24xi1>) outs(%8 : tensor<1x1x24x24xi1>) {
    ^bb0(%in: i1, %in_107: i1, %out: i1):
      %163 = arith.andi %in, %in_107 : i1
      linalg.yield %163 : i1
    } -> tensor<1x1x24x24xi1>
    %11 = tensor.empty() : tensor<2x1x1x24xi1>
    %12 = linalg.generic {indexing_maps = [#map8, #map9, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded, %expanded_32 : tensor<2x1x1x1xi64>, tensor<1x1x1x24xi64>) outs(%11 : tensor<2x1x1x24xi1>) {
    ^bb0(%in: i64, %in_107: i64, %out: i1):
      %163 = arith.cmpi slt, %in, %c0_i64 : i64
      %164 = arith.addi %in, %c2_i64 : i64
      %165 = arith.select %163, %164, %in : i64
      %166 = arith.index_cast %165 : i64 to index
      %167 = arith.cmpi slt, %in_107, %c0_i64 : i64
      %168 = arith.addi %in_107, %c24_i64 : i64
      %169 = arith.select %167, %168, %in_107 : i64
      %170 = arith.index_cast %169 : i64 to index
      %extracted = tensor.extract %5[%166, %170] : tensor<2x24xi1>
      linalg.yield %extracted : i1
    } -> tensor<2x1x1x24xi1>
    %13 = tensor.empty() : tensor<2x1x24x24xi1>
    %14 = linalg.generic {indexing_maps = [#map10, #map4, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10, %12 : tensor<1x1x24x24xi1>, tensor<2x1x1x24xi1>) outs(%13 : tensor<2x1x24x24xi1>) {
    ^bb0(%in: i1, %in_107: i1, %out: i1):
      %163 = arith.andi %in, %in_107 : i1
      linalg.yield %163 : i1
    } -> tensor<2x1x24x24xi1>
    %expanded_33 = tensor.expand_shape %3 [[0, 1, 2]] output_shape [1, 24, 1] : tensor<24xi64> into tensor<1x24x1xi64>
    %15 = tensor.empty() : tensor<1x24x1xf32>
    %16 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_33 : tensor<1x24x1xi64>) outs(%15 : tensor<1x24x1xf32>) {
    ^bb0(%in: i64, %out: f32):
      %163 = arith.sitofp %in : i64 to f32
      linalg.yield %163 : f32
    } -> tensor<1x24x1xf32>
    %17 = tensor.empty() : tensor<1x24x4xf32>
    %18 = linalg.generic {indexing_maps = [#map11, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%16, %cst_28 : tensor<1x24x1xf32>, tensor<4xf32>) outs(%17 : tensor<1x24x4xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<1x24x4xf32>
    %concat = tensor.concat dim(2) %18, %18 : (tensor<1x24x4xf32>, tensor<1x24x4xf32>) -> tensor<1x24x8xf32>
    %19 = tensor.empty() : tensor<1x24x8xf32>
    %20 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%concat : tensor<1x24x8xf32>) outs(%19 : tensor<1x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.cos %in : f32
      linalg.yield %163 : f32
    } -> tensor<1x24x8xf32>
    %21 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%concat : tensor<1x24x8xf32>) outs(%19 : tensor<1x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.sin %in : f32
      linalg.yield %163 : f32
    } -> tensor<1x24x8xf32>
    %22 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1 : tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.fpowi %in, %c2_i64 : f32, i64
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %23 = tensor.empty() : tensor<2x24x1xf32>
    %24 = linalg.fill ins(%cst : f32) outs(%23 : tensor<2x24x1xf32>) -> tensor<2x24x1xf32>
    %25 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%22 : tensor<2x24x32xf32>) outs(%24 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.addf %in, %out : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %26 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%25 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.divf %in, %cst_30 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %27 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%26 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.truncf %cst_27 : f64 to f32
      %164 = arith.addf %in, %163 : f32
      linalg.yield %164 : f32
    } -> tensor<2x24x1xf32>
    %28 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%27 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.rsqrt %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %29 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %28 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %30 = linalg.generic {indexing_maps = [#map12, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%cst_26, %29 : tensor<32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %31 = tensor.empty() : tensor<32x32xf32>
    %transposed = linalg.transpose ins(%cst_25 : tensor<32x32xf32>) outs(%31 : tensor<32x32xf32>) permutation = [1, 0] 
    %collapsed = tensor.collapse_shape %30 [[0, 1], [2]] : tensor<2x24x32xf32> into tensor<48x32xf32>
    %32 = tensor.empty() : tensor<48x32xf32>
    %33 = linalg.fill ins(%cst : f32) outs(%32 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %34 = linalg.matmul ins(%collapsed, %transposed : tensor<48x32xf32>, tensor<32x32xf32>) outs(%33 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %expanded_34 = tensor.expand_shape %34 [[0, 1], [2, 3]] output_shape [2, 24, 4, 8] : tensor<48x32xf32> into tensor<2x24x4x8xf32>
    %35 = tensor.empty() : tensor<2x4x24x8xf32>
    %transposed_35 = linalg.transpose ins(%expanded_34 : tensor<2x24x4x8xf32>) outs(%35 : tensor<2x4x24x8xf32>) permutation = [0, 2, 1, 3] 
    %36 = tensor.empty() : tensor<32x16xf32>
    %transposed_36 = linalg.transpose ins(%cst_24 : tensor<16x32xf32>) outs(%36 : tensor<32x16xf32>) permutation = [1, 0] 
    %37 = tensor.empty() : tensor<48x16xf32>
    %38 = linalg.fill ins(%cst : f32) outs(%37 : tensor<48x16xf32>) -> tensor<48x16xf32>
    %39 = linalg.matmul ins(%collapsed, %transposed_36 : tensor<48x32xf32>, tensor<32x16xf32>) outs(%38 : tensor<48x16xf32>) -> tensor<48x16xf32>
    %expanded_37 = tensor.expand_shape %39 [[0, 1], [2, 3]] output_shape [2, 24, 2, 8] : tensor<48x16xf32> into tensor<2x24x2x8xf32>
    %40 = tensor.empty() : tensor<2x2x24x8xf32>
    %transposed_38 = linalg.transpose ins(%expanded_37 : tensor<2x24x2x8xf32>) outs(%40 : tensor<2x2x24x8xf32>) permutation = [0, 2, 1, 3] 
    %transposed_39 = linalg.transpose ins(%cst_23 : tensor<16x32xf32>) outs(%36 : tensor<32x16xf32>) permutation = [1, 0] 
    %41 = linalg.matmul ins(%collapsed, %transposed_39 : tensor<48x32xf32>, tensor<32x16xf32>) outs(%38 : tensor<48x16xf32>) -> tensor<48x16xf32>
    %expanded_40 = tensor.expand_shape %41 [[0, 1], [2, 3]] output_shape [2, 24, 2, 8] : tensor<48x16xf32> into tensor<2x24x2x8xf32>
    %transposed_41 = linalg.transpose ins(%expanded_40 : tensor<2x24x2x8xf32>) outs(%40 : tensor<2x2x24x8xf32>) permutation = [0, 2, 1, 3] 
    %expanded_42 = tensor.expand_shape %20 [[0], [1, 2], [3]] output_shape [1, 1, 24, 8] : tensor<1x24x8xf32> into tensor<1x1x24x8xf32>
    %expanded_43 = tensor.expand_shape %21 [[0], [1, 2], [3]] output_shape [1, 1, 24, 8] : tensor<1x24x8xf32> into tensor<1x1x24x8xf32>
    %42 = linalg.generic {indexing_maps = [#map6, #map13, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_35, %expanded_42 : tensor<2x4x24x8xf32>, tensor<1x1x24x8xf32>) outs(%35 : tensor<2x4x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x8xf32>
    %extracted_slice = tensor.extract_slice %transposed_35[0, 0, 0, 0] [2, 4, 24, 4] [1, 1, 1, 1] : tensor<2x4x24x8xf32> to tensor<2x4x24x4xf32>
    %extracted_slice_44 = tensor.extract_slice %transposed_35[0, 0, 0, 4] [2, 4, 24, 4] [1, 1, 1, 1] : tensor<2x4x24x8xf32> to tensor<2x4x24x4xf32>
    %43 = tensor.empty() : tensor<2x4x24x4xf32>
    %44 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%extracted_slice_44 : tensor<2x4x24x4xf32>) outs(%43 : tensor<2x4x24x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.negf %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x4xf32>
    %concat_45 = tensor.concat dim(3) %44, %extracted_slice : (tensor<2x4x24x4xf32>, tensor<2x4x24x4xf32>) -> tensor<2x4x24x8xf32>
    %45 = linalg.generic {indexing_maps = [#map6, #map13, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%concat_45, %expanded_43 : tensor<2x4x24x8xf32>, tensor<1x1x24x8xf32>) outs(%35 : tensor<2x4x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x8xf32>
    %46 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%42, %45 : tensor<2x4x24x8xf32>, tensor<2x4x24x8xf32>) outs(%35 : tensor<2x4x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.addf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x8xf32>
    %47 = linalg.generic {indexing_maps = [#map6, #map13, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_38, %expanded_42 : tensor<2x2x24x8xf32>, tensor<1x1x24x8xf32>) outs(%40 : tensor<2x2x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x2x24x8xf32>
    %extracted_slice_46 = tensor.extract_slice %transposed_38[0, 0, 0, 0] [2, 2, 24, 4] [1, 1, 1, 1] : tensor<2x2x24x8xf32> to tensor<2x2x24x4xf32>
    %extracted_slice_47 = tensor.extract_slice %transposed_38[0, 0, 0, 4] [2, 2, 24, 4] [1, 1, 1, 1] : tensor<2x2x24x8xf32> to tensor<2x2x24x4xf32>
    %48 = tensor.empty() : tensor<2x2x24x4xf32>
    %49 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%extracted_slice_47 : tensor<2x2x24x4xf32>) outs(%48 : tensor<2x2x24x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.negf %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x2x24x4xf32>
    %concat_48 = tensor.concat dim(3) %49, %extracted_slice_46 : (tensor<2x2x24x4xf32>, tensor<2x2x24x4xf32>) -> tensor<2x2x24x8xf32>
    %50 = linalg.generic {indexing_maps = [#map6, #map13, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%concat_48, %expanded_43 : tensor<2x2x24x8xf32>, tensor<1x1x24x8xf32>) outs(%40 : tensor<2x2x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x2x24x8xf32>
    %51 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%47, %50 : tensor<2x2x24x8xf32>, tensor<2x2x24x8xf32>) outs(%40 : tensor<2x2x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.addf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x2x24x8xf32>
    %52 = tensor.empty() : tensor<2x2x2x24x8xf32>
    %53 = linalg.generic {indexing_maps = [#map14, #map15], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%51 : tensor<2x2x24x8xf32>) outs(%52 : tensor<2x2x2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x2x24x8xf32>
    %collapsed_49 = tensor.collapse_shape %53 [[0], [1, 2], [3], [4]] : tensor<2x2x2x24x8xf32> into tensor<2x4x24x8xf32>
    %54 = linalg.generic {indexing_maps = [#map14, #map15], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%transposed_41 : tensor<2x2x24x8xf32>) outs(%52 : tensor<2x2x2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x2x24x8xf32>
    %55 = tensor.empty() : tensor<2x1x24x24xf32>
    %56 = linalg.generic {indexing_maps = [#map6, #map7, #map7, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14, %cst_3, %cst_4 : tensor<2x1x24x24xi1>, tensor<f32>, tensor<f32>) outs(%55 : tensor<2x1x24x24xf32>) {
    ^bb0(%in: i1, %in_107: f32, %in_108: f32, %out: f32):
      %163 = arith.select %in, %in_107, %in_108 : f32
      linalg.yield %163 : f32
    } -> tensor<2x1x24x24xf32>
    %57 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46 : tensor<2x4x24x8xf32>) outs(%35 : tensor<2x4x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.truncf %cst_21 : f64 to f32
      %164 = arith.mulf %in, %163 : f32
      linalg.yield %164 : f32
    } -> tensor<2x4x24x8xf32>
    %58 = tensor.empty() : tensor<2x4x8x24xf32>
    %transposed_50 = linalg.transpose ins(%collapsed_49 : tensor<2x4x24x8xf32>) outs(%58 : tensor<2x4x8x24xf32>) permutation = [0, 1, 3, 2] 
    %59 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_50 : tensor<2x4x8x24xf32>) outs(%58 : tensor<2x4x8x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.truncf %cst_21 : f64 to f32
      %164 = arith.mulf %in, %163 : f32
      linalg.yield %164 : f32
    } -> tensor<2x4x8x24xf32>
    %collapsed_51 = tensor.collapse_shape %57 [[0, 1], [2], [3]] : tensor<2x4x24x8xf32> into tensor<8x24x8xf32>
    %collapsed_52 = tensor.collapse_shape %59 [[0, 1], [2], [3]] : tensor<2x4x8x24xf32> into tensor<8x8x24xf32>
    %60 = tensor.empty() : tensor<8x24x24xf32>
    %61 = linalg.fill ins(%cst : f32) outs(%60 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %62 = linalg.batch_matmul ins(%collapsed_51, %collapsed_52 : tensor<8x24x8xf32>, tensor<8x8x24xf32>) outs(%61 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %expanded_53 = tensor.expand_shape %62 [[0, 1], [2], [3]] output_shape [2, 4, 24, 24] : tensor<8x24x24xf32> into tensor<2x4x24x24xf32>
    %63 = tensor.empty() : tensor<2x4x24x24xf32>
    %64 = linalg.generic {indexing_maps = [#map6, #map16, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_53, %56 : tensor<2x4x24x24xf32>, tensor<2x1x24x24xf32>) outs(%63 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.addf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x24xf32>
    %65 = tensor.empty() : tensor<2x4x24xi64>
    %66 = linalg.fill ins(%c0_i64 : i64) outs(%65 : tensor<2x4x24xi64>) -> tensor<2x4x24xi64>
    %67 = tensor.empty() : tensor<2x4x24xf32>
    %68 = linalg.fill ins(%cst_0 : f32) outs(%67 : tensor<2x4x24xf32>) -> tensor<2x4x24xf32>
    %69:2 = linalg.generic {indexing_maps = [#map6, #map17, #map17], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%64 : tensor<2x4x24x24xf32>) outs(%68, %66 : tensor<2x4x24xf32>, tensor<2x4x24xi64>) {
    ^bb0(%in: f32, %out: f32, %out_107: i64):
      %163 = linalg.index 3 : index
      %164 = arith.index_cast %163 : index to i64
      %165 = arith.maximumf %in, %out : f32
      %166 = arith.cmpf ogt, %in, %out : f32
      %167 = arith.select %166, %164, %out_107 : i64
      linalg.yield %165, %167 : f32, i64
    } -> (tensor<2x4x24xf32>, tensor<2x4x24xi64>)
    %expanded_54 = tensor.expand_shape %69#0 [[0], [1], [2, 3]] output_shape [2, 4, 24, 1] : tensor<2x4x24xf32> into tensor<2x4x24x1xf32>
    %70 = linalg.generic {indexing_maps = [#map6, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%64, %expanded_54 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%63 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.subf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x24xf32>
    %71 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%70 : tensor<2x4x24x24xf32>) outs(%63 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.exp %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x24xf32>
    %72 = tensor.empty() : tensor<2x4x24x1xf32>
    %73 = linalg.fill ins(%cst : f32) outs(%72 : tensor<2x4x24x1xf32>) -> tensor<2x4x24x1xf32>
    %74 = linalg.generic {indexing_maps = [#map6, #map5], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%71 : tensor<2x4x24x24xf32>) outs(%73 : tensor<2x4x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.addf %in, %out : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x1xf32>
    %75 = linalg.generic {indexing_maps = [#map6, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%71, %74 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%63 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.divf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x24xf32>
    %76 = tensor.empty() : tensor<2x4x24x24xi1>
    %77 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%64 : tensor<2x4x24x24xf32>) outs(%76 : tensor<2x4x24x24xi1>) {
    ^bb0(%in: f32, %out: i1):
      %163 = arith.extf %in : f32 to f64
      %164 = arith.cmpf oeq, %163, %cst_22 : f64
      linalg.yield %164 : i1
    } -> tensor<2x4x24x24xi1>
    %78 = tensor.empty() : tensor<2x4x24x1xi1>
    %79 = linalg.fill ins(%true : i1) outs(%78 : tensor<2x4x24x1xi1>) -> tensor<2x4x24x1xi1>
    %80 = linalg.generic {indexing_maps = [#map6, #map5], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%77 : tensor<2x4x24x24xi1>) outs(%79 : tensor<2x4x24x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %163 = arith.andi %in, %out : i1
      linalg.yield %163 : i1
    } -> tensor<2x4x24x1xi1>
    %81 = linalg.generic {indexing_maps = [#map5, #map6, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%80, %cst_2, %75 : tensor<2x4x24x1xi1>, tensor<2x4x24x24xf32>, tensor<2x4x24x24xf32>) outs(%63 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: i1, %in_107: f32, %in_108: f32, %out: f32):
      %163 = arith.select %in, %in_107, %in_108 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x24xf32>
    %collapsed_55 = tensor.collapse_shape %81 [[0, 1], [2], [3]] : tensor<2x4x24x24xf32> into tensor<8x24x24xf32>
    %collapsed_56 = tensor.collapse_shape %54 [[0, 1, 2], [3], [4]] : tensor<2x2x2x24x8xf32> into tensor<8x24x8xf32>
    %82 = tensor.empty() : tensor<8x24x8xf32>
    %83 = linalg.fill ins(%cst : f32) outs(%82 : tensor<8x24x8xf32>) -> tensor<8x24x8xf32>
    %84 = linalg.batch_matmul ins(%collapsed_55, %collapsed_56 : tensor<8x24x24xf32>, tensor<8x24x8xf32>) outs(%83 : tensor<8x24x8xf32>) -> tensor<8x24x8xf32>
    %expanded_57 = tensor.expand_shape %84 [[0, 1], [2], [3]] output_shape [2, 4, 24, 8] : tensor<8x24x8xf32> into tensor<2x4x24x8xf32>
    %85 = tensor.empty() : tensor<2x24x4x8xf32>
    %transposed_58 = linalg.transpose ins(%expanded_57 : tensor<2x4x24x8xf32>) outs(%85 : tensor<2x24x4x8xf32>) permutation = [0, 2, 1, 3] 
    %transposed_59 = linalg.transpose ins(%cst_20 : tensor<32x32xf32>) outs(%31 : tensor<32x32xf32>) permutation = [1, 0] 
    %collapsed_60 = tensor.collapse_shape %transposed_58 [[0, 1], [2, 3]] : tensor<2x24x4x8xf32> into tensor<48x32xf32>
    %86 = linalg.matmul ins(%collapsed_60, %transposed_59 : tensor<48x32xf32>, tensor<32x32xf32>) outs(%33 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %expanded_61 = tensor.expand_shape %86 [[0, 1], [2]] output_shape [2, 24, 32] : tensor<48x32xf32> into tensor<2x24x32xf32>
    %87 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %expanded_61 : tensor<2x24x32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.addf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %88 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87 : tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.fpowi %in, %c2_i64 : f32, i64
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %89 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%88 : tensor<2x24x32xf32>) outs(%24 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.addf %in, %out : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %90 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%89 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.divf %in, %cst_30 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %91 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%90 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.truncf %cst_27 : f64 to f32
      %164 = arith.addf %in, %163 : f32
      linalg.yield %164 : f32
    } -> tensor<2x24x1xf32>
    %92 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%91 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.rsqrt %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %93 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87, %92 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %94 = linalg.generic {indexing_maps = [#map12, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%cst_19, %93 : tensor<32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %95 = tensor.empty() : tensor<32x8xf32>
    %transposed_62 = linalg.transpose ins(%cst_18 : tensor<8x32xf32>) outs(%95 : tensor<32x8xf32>) permutation = [1, 0] 
    %collapsed_63 = tensor.collapse_shape %94 [[0, 1], [2]] : tensor<2x24x32xf32> into tensor<48x32xf32>
    %96 = tensor.empty() : tensor<48x8xf32>
    %97 = linalg.fill ins(%cst : f32) outs(%96 : tensor<48x8xf32>) -> tensor<48x8xf32>
    %98 = linalg.matmul ins(%collapsed_63, %transposed_62 : tensor<48x32xf32>, tensor<32x8xf32>) outs(%97 : tensor<48x8xf32>) -> tensor<48x8xf32>
    %expanded_64 = tensor.expand_shape %98 [[0, 1], [2]] output_shape [2, 24, 8] : tensor<48x8xf32> into tensor<2x24x8xf32>
    %99 = tensor.empty() : tensor<2x24x8xf32>
    %100 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_64 : tensor<2x24x8xf32>) outs(%99 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.negf %in : f32
      %164 = math.exp %163 : f32
      %165 = arith.addf %164, %cst_1 : f32
      %166 = arith.divf %cst_1, %165 : f32
      linalg.yield %166 : f32
    } -> tensor<2x24x8xf32>
    %101 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_64, %100 : tensor<2x24x8xf32>, tensor<2x24x8xf32>) outs(%99 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x8xf32>
    %transposed_65 = linalg.transpose ins(%cst_17 : tensor<8x32xf32>) outs(%95 : tensor<32x8xf32>) permutation = [1, 0] 
    %102 = linalg.matmul ins(%collapsed_63, %transposed_65 : tensor<48x32xf32>, tensor<32x8xf32>) outs(%97 : tensor<48x8xf32>) -> tensor<48x8xf32>
    %expanded_66 = tensor.expand_shape %102 [[0, 1], [2]] output_shape [2, 24, 8] : tensor<48x8xf32> into tensor<2x24x8xf32>
    %103 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%101, %expanded_66 : tensor<2x24x8xf32>, tensor<2x24x8xf32>) outs(%99 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x8xf32>
    %104 = tensor.empty() : tensor<8x32xf32>
    %transposed_67 = linalg.transpose ins(%cst_16 : tensor<32x8xf32>) outs(%104 : tensor<8x32xf32>) permutation = [1, 0] 
    %collapsed_68 = tensor.collapse_shape %103 [[0, 1], [2]] : tensor<2x24x8xf32> into tensor<48x8xf32>
    %105 = linalg.matmul ins(%collapsed_68, %transposed_67 : tensor<48x8xf32>, tensor<8x32xf32>) outs(%33 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %expanded_69 = tensor.expand_shape %105 [[0, 1], [2]] output_shape [2, 24, 32] : tensor<48x32xf32> into tensor<2x24x32xf32>
    %106 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87, %expanded_69 : tensor<2x24x32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.addf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %107 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%106 : tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.fpowi %in, %c2_i64 : f32, i64
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %108 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%107 : tensor<2x24x32xf32>) outs(%24 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.addf %in, %out : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %109 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%108 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.divf %in, %cst_30 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %110 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%109 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.truncf %cst_27 : f64 to f32
      %164 = arith.addf %in, %163 : f32
      linalg.yield %164 : f32
    } -> tensor<2x24x1xf32>
    %111 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%110 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.rsqrt %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %112 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%106, %111 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %113 = linalg.generic {indexing_maps = [#map12, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%cst_15, %112 : tensor<32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %transposed_70 = linalg.transpose ins(%cst_14 : tensor<32x32xf32>) outs(%31 : tensor<32x32xf32>) permutation = [1, 0] 
    %collapsed_71 = tensor.collapse_shape %113 [[0, 1], [2]] : tensor<2x24x32xf32> into tensor<48x32xf32>
    %114 = linalg.matmul ins(%collapsed_71, %transposed_70 : tensor<48x32xf32>, tensor<32x32xf32>) outs(%33 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %expanded_72 = tensor.expand_shape %114 [[0, 1], [2, 3]] output_shape [2, 24, 4, 8] : tensor<48x32xf32> into tensor<2x24x4x8xf32>
    %transposed_73 = linalg.transpose ins(%expanded_72 : tensor<2x24x4x8xf32>) outs(%35 : tensor<2x4x24x8xf32>) permutation = [0, 2, 1, 3] 
    %transposed_74 = linalg.transpose ins(%cst_13 : tensor<16x32xf32>) outs(%36 : tensor<32x16xf32>) permutation = [1, 0] 
    %115 = linalg.matmul ins(%collapsed_71, %transposed_74 : tensor<48x32xf32>, tensor<32x16xf32>) outs(%38 : tensor<48x16xf32>) -> tensor<48x16xf32>
    %expanded_75 = tensor.expand_shape %115 [[0, 1], [2, 3]] output_shape [2, 24, 2, 8] : tensor<48x16xf32> into tensor<2x24x2x8xf32>
    %transposed_76 = linalg.transpose ins(%expanded_75 : tensor<2x24x2x8xf32>) outs(%40 : tensor<2x2x24x8xf32>) permutation = [0, 2, 1, 3] 
    %transposed_77 = linalg.transpose ins(%cst_12 : tensor<16x32xf32>) outs(%36 : tensor<32x16xf32>) permutation = [1, 0] 
    %116 = linalg.matmul ins(%collapsed_71, %transposed_77 : tensor<48x32xf32>, tensor<32x16xf32>) outs(%38 : tensor<48x16xf32>) -> tensor<48x16xf32>
    %expanded_78 = tensor.expand_shape %116 [[0, 1], [2, 3]] output_shape [2, 24, 2, 8] : tensor<48x16xf32> into tensor<2x24x2x8xf32>
    %transposed_79 = linalg.transpose ins(%expanded_78 : tensor<2x24x2x8xf32>) outs(%40 : tensor<2x2x24x8xf32>) permutation = [0, 2, 1, 3] 
    %117 = linalg.generic {indexing_maps = [#map6, #map13, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_73, %expanded_42 : tensor<2x4x24x8xf32>, tensor<1x1x24x8xf32>) outs(%35 : tensor<2x4x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x8xf32>
    %extracted_slice_80 = tensor.extract_slice %transposed_73[0, 0, 0, 0] [2, 4, 24, 4] [1, 1, 1, 1] : tensor<2x4x24x8xf32> to tensor<2x4x24x4xf32>
    %extracted_slice_81 = tensor.extract_slice %transposed_73[0, 0, 0, 4] [2, 4, 24, 4] [1, 1, 1, 1] : tensor<2x4x24x8xf32> to tensor<2x4x24x4xf32>
    %118 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%extracted_slice_81 : tensor<2x4x24x4xf32>) outs(%43 : tensor<2x4x24x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.negf %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x4xf32>
    %concat_82 = tensor.concat dim(3) %118, %extracted_slice_80 : (tensor<2x4x24x4xf32>, tensor<2x4x24x4xf32>) -> tensor<2x4x24x8xf32>
    %119 = linalg.generic {indexing_maps = [#map6, #map13, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%concat_82, %expanded_43 : tensor<2x4x24x8xf32>, tensor<1x1x24x8xf32>) outs(%35 : tensor<2x4x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x8xf32>
    %120 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%117, %119 : tensor<2x4x24x8xf32>, tensor<2x4x24x8xf32>) outs(%35 : tensor<2x4x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.addf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x8xf32>
    %121 = linalg.generic {indexing_maps = [#map6, #map13, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_76, %expanded_42 : tensor<2x2x24x8xf32>, tensor<1x1x24x8xf32>) outs(%40 : tensor<2x2x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x2x24x8xf32>
    %extracted_slice_83 = tensor.extract_slice %transposed_76[0, 0, 0, 0] [2, 2, 24, 4] [1, 1, 1, 1] : tensor<2x2x24x8xf32> to tensor<2x2x24x4xf32>
    %extracted_slice_84 = tensor.extract_slice %transposed_76[0, 0, 0, 4] [2, 2, 24, 4] [1, 1, 1, 1] : tensor<2x2x24x8xf32> to tensor<2x2x24x4xf32>
    %122 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%extracted_slice_84 : tensor<2x2x24x4xf32>) outs(%48 : tensor<2x2x24x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.negf %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x2x24x4xf32>
    %concat_85 = tensor.concat dim(3) %122, %extracted_slice_83 : (tensor<2x2x24x4xf32>, tensor<2x2x24x4xf32>) -> tensor<2x2x24x8xf32>
    %123 = linalg.generic {indexing_maps = [#map6, #map13, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%concat_85, %expanded_43 : tensor<2x2x24x8xf32>, tensor<1x1x24x8xf32>) outs(%40 : tensor<2x2x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x2x24x8xf32>
    %124 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%121, %123 : tensor<2x2x24x8xf32>, tensor<2x2x24x8xf32>) outs(%40 : tensor<2x2x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.addf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x2x24x8xf32>
    %125 = linalg.generic {indexing_maps = [#map14, #map15], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%124 : tensor<2x2x24x8xf32>) outs(%52 : tensor<2x2x2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x2x24x8xf32>
    %collapsed_86 = tensor.collapse_shape %125 [[0], [1, 2], [3], [4]] : tensor<2x2x2x24x8xf32> into tensor<2x4x24x8xf32>
    %126 = linalg.generic {indexing_maps = [#map14, #map15], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%transposed_79 : tensor<2x2x24x8xf32>) outs(%52 : tensor<2x2x2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x2x24x8xf32>
    %127 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%120 : tensor<2x4x24x8xf32>) outs(%35 : tensor<2x4x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.truncf %cst_21 : f64 to f32
      %164 = arith.mulf %in, %163 : f32
      linalg.yield %164 : f32
    } -> tensor<2x4x24x8xf32>
    %transposed_87 = linalg.transpose ins(%collapsed_86 : tensor<2x4x24x8xf32>) outs(%58 : tensor<2x4x8x24xf32>) permutation = [0, 1, 3, 2] 
    %128 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_87 : tensor<2x4x8x24xf32>) outs(%58 : tensor<2x4x8x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.truncf %cst_21 : f64 to f32
      %164 = arith.mulf %in, %163 : f32
      linalg.yield %164 : f32
    } -> tensor<2x4x8x24xf32>
    %collapsed_88 = tensor.collapse_shape %127 [[0, 1], [2], [3]] : tensor<2x4x24x8xf32> into tensor<8x24x8xf32>
    %collapsed_89 = tensor.collapse_shape %128 [[0, 1], [2], [3]] : tensor<2x4x8x24xf32> into tensor<8x8x24xf32>
    %129 = linalg.batch_matmul ins(%collapsed_88, %collapsed_89 : tensor<8x24x8xf32>, tensor<8x8x24xf32>) outs(%61 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %expanded_90 = tensor.expand_shape %129 [[0, 1], [2], [3]] output_shape [2, 4, 24, 24] : tensor<8x24x24xf32> into tensor<2x4x24x24xf32>
    %130 = linalg.generic {indexing_maps = [#map6, #map16, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_90, %56 : tensor<2x4x24x24xf32>, tensor<2x1x24x24xf32>) outs(%63 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.addf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x24xf32>
    %131:2 = linalg.generic {indexing_maps = [#map6, #map17, #map17], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%130 : tensor<2x4x24x24xf32>) outs(%68, %66 : tensor<2x4x24xf32>, tensor<2x4x24xi64>) {
    ^bb0(%in: f32, %out: f32, %out_107: i64):
      %163 = linalg.index 3 : index
      %164 = arith.index_cast %163 : index to i64
      %165 = arith.maximumf %in, %out : f32
      %166 = arith.cmpf ogt, %in, %out : f32
      %167 = arith.select %166, %164, %out_107 : i64
      linalg.yield %165, %167 : f32, i64
    } -> (tensor<2x4x24xf32>, tensor<2x4x24xi64>)
    %expanded_91 = tensor.expand_shape %131#0 [[0], [1], [2, 3]] output_shape [2, 4, 24, 1] : tensor<2x4x24xf32> into tensor<2x4x24x1xf32>
    %132 = linalg.generic {indexing_maps = [#map6, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%130, %expanded_91 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%63 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.subf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x24xf32>
    %133 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%132 : tensor<2x4x24x24xf32>) outs(%63 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.exp %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x24xf32>
    %134 = linalg.generic {indexing_maps = [#map6, #map5], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%133 : tensor<2x4x24x24xf32>) outs(%73 : tensor<2x4x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.addf %in, %out : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x1xf32>
    %135 = linalg.generic {indexing_maps = [#map6, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%133, %134 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%63 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.divf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x24xf32>
    %136 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%130 : tensor<2x4x24x24xf32>) outs(%76 : tensor<2x4x24x24xi1>) {
    ^bb0(%in: f32, %out: i1):
      %163 = arith.extf %in : f32 to f64
      %164 = arith.cmpf oeq, %163, %cst_22 : f64
      linalg.yield %164 : i1
    } -> tensor<2x4x24x24xi1>
    %137 = linalg.generic {indexing_maps = [#map6, #map5], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%136 : tensor<2x4x24x24xi1>) outs(%79 : tensor<2x4x24x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %163 = arith.andi %in, %out : i1
      linalg.yield %163 : i1
    } -> tensor<2x4x24x1xi1>
    %138 = linalg.generic {indexing_maps = [#map5, #map6, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%137, %cst_2, %135 : tensor<2x4x24x1xi1>, tensor<2x4x24x24xf32>, tensor<2x4x24x24xf32>) outs(%63 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: i1, %in_107: f32, %in_108: f32, %out: f32):
      %163 = arith.select %in, %in_107, %in_108 : f32
      linalg.yield %163 : f32
    } -> tensor<2x4x24x24xf32>
    %collapsed_92 = tensor.collapse_shape %138 [[0, 1], [2], [3]] : tensor<2x4x24x24xf32> into tensor<8x24x24xf32>
    %collapsed_93 = tensor.collapse_shape %126 [[0, 1, 2], [3], [4]] : tensor<2x2x2x24x8xf32> into tensor<8x24x8xf32>
    %139 = linalg.batch_matmul ins(%collapsed_92, %collapsed_93 : tensor<8x24x24xf32>, tensor<8x24x8xf32>) outs(%83 : tensor<8x24x8xf32>) -> tensor<8x24x8xf32>
    %expanded_94 = tensor.expand_shape %139 [[0, 1], [2], [3]] output_shape [2, 4, 24, 8] : tensor<8x24x8xf32> into tensor<2x4x24x8xf32>
    %transposed_95 = linalg.transpose ins(%expanded_94 : tensor<2x4x24x8xf32>) outs(%85 : tensor<2x24x4x8xf32>) permutation = [0, 2, 1, 3] 
    %transposed_96 = linalg.transpose ins(%cst_11 : tensor<32x32xf32>) outs(%31 : tensor<32x32xf32>) permutation = [1, 0] 
    %collapsed_97 = tensor.collapse_shape %transposed_95 [[0, 1], [2, 3]] : tensor<2x24x4x8xf32> into tensor<48x32xf32>
    %140 = linalg.matmul ins(%collapsed_97, %transposed_96 : tensor<48x32xf32>, tensor<32x32xf32>) outs(%33 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %expanded_98 = tensor.expand_shape %140 [[0, 1], [2]] output_shape [2, 24, 32] : tensor<48x32xf32> into tensor<2x24x32xf32>
    %141 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%106, %expanded_98 : tensor<2x24x32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.addf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %142 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%141 : tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.fpowi %in, %c2_i64 : f32, i64
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %143 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%142 : tensor<2x24x32xf32>) outs(%24 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.addf %in, %out : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %144 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%143 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.divf %in, %cst_30 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %145 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%144 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.truncf %cst_27 : f64 to f32
      %164 = arith.addf %in, %163 : f32
      linalg.yield %164 : f32
    } -> tensor<2x24x1xf32>
    %146 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%145 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.rsqrt %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %147 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%141, %146 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %148 = linalg.generic {indexing_maps = [#map12, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%cst_10, %147 : tensor<32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %transposed_99 = linalg.transpose ins(%cst_9 : tensor<8x32xf32>) outs(%95 : tensor<32x8xf32>) permutation = [1, 0] 
    %collapsed_100 = tensor.collapse_shape %148 [[0, 1], [2]] : tensor<2x24x32xf32> into tensor<48x32xf32>
    %149 = linalg.matmul ins(%collapsed_100, %transposed_99 : tensor<48x32xf32>, tensor<32x8xf32>) outs(%97 : tensor<48x8xf32>) -> tensor<48x8xf32>
    %expanded_101 = tensor.expand_shape %149 [[0, 1], [2]] output_shape [2, 24, 8] : tensor<48x8xf32> into tensor<2x24x8xf32>
    %150 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_101 : tensor<2x24x8xf32>) outs(%99 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.negf %in : f32
      %164 = math.exp %163 : f32
      %165 = arith.addf %164, %cst_1 : f32
      %166 = arith.divf %cst_1, %165 : f32
      linalg.yield %166 : f32
    } -> tensor<2x24x8xf32>
    %151 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_101, %150 : tensor<2x24x8xf32>, tensor<2x24x8xf32>) outs(%99 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x8xf32>
    %transposed_102 = linalg.transpose ins(%cst_8 : tensor<8x32xf32>) outs(%95 : tensor<32x8xf32>) permutation = [1, 0] 
    %152 = linalg.matmul ins(%collapsed_100, %transposed_102 : tensor<48x32xf32>, tensor<32x8xf32>) outs(%97 : tensor<48x8xf32>) -> tensor<48x8xf32>
    %expanded_103 = tensor.expand_shape %152 [[0, 1], [2]] output_shape [2, 24, 8] : tensor<48x8xf32> into tensor<2x24x8xf32>
    %153 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%151, %expanded_103 : tensor<2x24x8xf32>, tensor<2x24x8xf32>) outs(%99 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x8xf32>
    %transposed_104 = linalg.transpose ins(%cst_7 : tensor<32x8xf32>) outs(%104 : tensor<8x32xf32>) permutation = [1, 0] 
    %collapsed_105 = tensor.collapse_shape %153 [[0, 1], [2]] : tensor<2x24x8xf32> into tensor<48x8xf32>
    %154 = linalg.matmul ins(%collapsed_105, %transposed_104 : tensor<48x8xf32>, tensor<8x32xf32>) outs(%33 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %expanded_106 = tensor.expand_shape %154 [[0, 1], [2]] output_shape [2, 24, 32] : tensor<48x32xf32> into tensor<2x24x32xf32>
    %155 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%141, %expanded_106 : tensor<2x24x32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.addf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %156 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%155 : tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.fpowi %in, %c2_i64 : f32, i64
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %157 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%156 : tensor<2x24x32xf32>) outs(%24 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.addf %in, %out : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %158 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%157 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.divf %in, %cst_30 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %159 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%158 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = arith.truncf %cst_27 : f64 to f32
      %164 = arith.addf %in, %163 : f32
      linalg.yield %164 : f32
    } -> tensor<2x24x1xf32>
    %160 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%159 : tensor<2x24x1xf32>) outs(%23 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %163 = math.rsqrt %in : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x1xf32>
    %161 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%155, %160 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    %162 = linalg.generic {indexing_maps = [#map12, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%cst_6, %161 : tensor<32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_107: f32, %out: f32):
      %163 = arith.mulf %in, %in_107 : f32
      linalg.yield %163 : f32
    } -> tensor<2x24x32xf32>
    return %162 : tensor<2x24x32xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_32_torch.float32_4: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_32_8_torch.float32_1: "0x040000009B99123D17BB913E277130BE4BC302BDAB12D9BD59D5883D523327BE531E6A3E8DE2E73D93D6C7BCD74171BEB670B1BD63A004BEC204F93DDF00363C17F2D13DFB6CFFBDF3AFADBDE395F0BCB3E577BC826B67BE848882BD05C73A3E3D8D043EA8AF95BDF7429CBE5751BE3DE082F13E387A603E0394733E0742203ED5ADFA3D58650FBE26F7A4BB7C0494BEE2D2133EB6C38FBE608CEA3D333F303E190D99BE8D0EE6BDE76EC13E88BE79BE5FE5A03DE3FEEABEDC16CA3D75DE2FBE8841DC3E770D613E3BFB44BD5F750ABDFA89E73EC3915DBE9B82C9BE03D3E7BE2A9D05BFB0B87BBD84284BBE7D1A40BD36F9CA3DC74D8DBE5E003BBD59064A3E88215EBE92DA35BE2ACF033F07FEDABDFBE4CB3C6DF540BE55C181BEEFA6093DFDC6543E1032713DFFC2E53D48DB41BE5FDC373DB7204E3E2004DD3E43AD02BE2AC26C3D8F8189BEF2B0F43D6D60AEBDDA0B0BBED771703EF102923EBB11463E55D98EBE7D8648BD5635B03EABA49DBE562090BDC6B50CBEDAADB8BD2FAAD4BEA8F8F9BD8B4780BDA00ADA3EF2514F3DE89CD7BC41EE0E3E895037BE284D8FBD07E28E3DC5EFEBBD1BF0A6BE4CCD9E3D4017613EDB5BB43DBA10A63E8231E03E4C86C7BD9ACB813EFE3E473DFF5CD13D73E7E13D9976873ED628013E4722A83C2B7BEEBD4F65E73CCF01193E5BE1F03CDD4D7ABE885F14BD54E994BD5C298F3ED302BD3B402904BE35B91A3E0C1B8EBE7B71CD3EE7DC333EF0787DBE3CC9AE3DD704D7BDCA9C683D6894B83DC25B90BD52F651BECFAA77BE05FB883D3C0D3B3ECF1F983E28B05FBE9D84F03D8535243D3EBDAABE9F03773D3B505DBEBA04D23EE3A7583E9D1E903D2A59F6BD80121F3EC71FE1BDFDAB2FBBBBFC87BC8C72C33DEA24593E6C0190BCA3AC043EC7DB12BD3061E33D8C26A33D3953893C8F4B34BE27917E3CE7008DBD0D8D90BD6C7395BE42EEE53D586B6BBE32E0AD3C325CCF3D0F969DBED273D43E294334BE331B29BE1A27AF3D1BBA743E2988C2BE32871EBE0806423E1313053EFB67443E0B0E87BE0741ACBE378014BF1B4613BE2E0EA33D121D64BEA8C1B33EEE020EBEA71C08BE3B169CBD35F9A53E8B2CDCBB171004BE983879BD971759BE7B47D4BD930165BE4A0145BED5D757BD5DA9FC3D7166C13C905646BE98286C3E450AD4BED0B3873DBB904D3E47BF84BDB1B444BEE715053E15C974BD3BC8C9BDE32515BE07F6943C9E2EC03CD8C1D8BDA5734BBEDBAB933ECB0FFFBD76B7B1BE420273BE2240283E139027BE8878EA3D617910BE46B320BD3499433E2BBD0CBEE85CA9BECBB309BE04D7A03DA4108F3E73AAF1BBF82E40BD91D52FBD7FF4AABDAD675E3C15576E3E2C2FA33E226E20BE87F8A5BEE5AB9D3D1F09073EEB58BE3EE59372BD2FB30CBE165101BE87F0B3BDD508F93C1B7856BE2B7AD0BD",
      torch_tensor_8_32_torch.float32_3: "0x040000006C58403C7A98083D48E042BC2F7492BE2E6589BDBA2D16BE23A19FBEBB143EBE4D19FA3CD68125BD2E25ADBD7931893B2DA1253E0D0844BE3BFBC4BCEFAEC9BEED15A53D27FA2BBED5F038BE139300BDFA056EBDC792913EFB52343C8F0C823E477BA8BCC7BE473C3D6AEF3D5FE8363C584BC33DE61E15BDA58F6C3D17AC773EF0B228BEA04752BEAD5FBA3D43239DBD1DB5A63D1AB6E0BED870F5BDE708E4BDA913AC3C003E8B3D578ED03D65E835BE760B29BE92B5F43C704FDF3DEF6C66BE9F1F49BEB5ABC0BD3B1F92BE8BA462BE335AA5BE1727033EC8CE383E21BBBFBD4F5F10BE47BC453EAF3E953CCCBF80BE2DB2223DAB7C923DB8885B3ED3B00B3EC78304BEB9783ABD3119CABDE4943FBB5F3A18BDBD5BA83EDA3F4F3DF38A143D65C9DC3C83855F3C8FEA66BB81F828BE05E4F93D294420BCD37F9EBE5FF53A3B302A863E817ABE3DE718643E254D553C67B650BE4BC64BBE5B2B423D5F91D23D876137BDB930A0BEB3EC103D937193BEEBB4B1BD2D2F8A3ED565D3BDAACC70BEFB098ABE4986CB3C9F57073D2D24DBBD5742D63E5E5BB33DA77BDABDD3C3653E7F97573E20A0F43D7339D4BD28F973BE8523303E2264F5BD276EBC3E74ADA13DC25B6E3E8FC10D3E188BE5BEAA397A3C35F80E3EBB62993E5B38193E7F7B9BBD8B67B43D746BCC3E68763E3EC320113E50A77ABE3D9D643DF2E99ABE9CC8AE3D9F953FBE6FEADFBB5FA2523E79899B3DB09EF6BCC11E9BBE0A37AEBD6B9732BEBF50BA3ED0A8343DB9489A3D0886BCBD93EDCFBA625FA33D13B0ECBE48D5673C4BA021BED1D2AB3D3FB712BECBB41CBDA3172EBD20CD7F3EE919BEBD7D37623C2A8FC93DA442033DA317C5BDDF56AEBEE3989EBECF165A3E7B1EA2BDF46713BD18753ABE81AC36BED157A4BEE771AE3D1EC581BE8CEFAB3CD009C6BD98F807BEA08387BD08F9FFBE62D30C3E3B55A33DDDADE0BD6802E7BEE53D1C3E0A0089BE3B0C413C2FF617BE82ECFEBD426B9ABDA691B83E0FACFBBC2828FB3D7E7D833EA369743EFD36D3BB63B0123C4F6603BECD7ED63D17E97D3EC06395BE9B05C33DA294283E6F8C983EE9CEA53A685E9FBE559F8BBEB8581FBE186E853EFBB8A8BEA81F573E66D434BEECD9A03E070A0EBB8210F83D34F81E3CC40B29BB69C990BB2042F53A08CCBB3D73D34BBEFD0FE0BC60270C3EBFC0BEBEE819B53DCB9899BE5AECDB3E9A236CBD3BC3843DB348C73C95D6F2BCD05B563E3D14DDBD27F642BEF626BBBE181D97BDFB612CBEF31822BE5300AE3D17628D3D5BE759BE8B46F23E9F833ABEC4E327BEA8B4143E7267773D2597E3BD3A9DD73C48CAB33C3773C63EB72DF63D55F2AABE130D97BEFB0F08BEF7865ABD33A14C3E2122C7BD20AF2D3D38439A3DF03C623EB67C24BEABAE053DA6659D3E1C059A3EEBF1C33D5B99A33E",
      torch_tensor_8_32_torch.float32_2: "0x040000004791A43D9F5018BD739CFE3DF4AE23BEBA6C62BD0FE0FD3D1BCD30BCFC3E173EDC0432BEFF9186BDFF55BF3D281FBC3DD76D00BE3BE449BD3E37A33E9BC1FCBE8B297F3EA26844BE28AB363CEEBDA4BE1566823EC5C3343CC8C4ED3D857C50BD28637E3E67A85BBD2D7B6ABDF0F716BD630A603E77FABD3D5090CEBE48F260BED7F7FEBDA34F633E25D8FFBDA3B2253EE39490BE2BBB503E344E0CBEB323EFBE4EA3B23E970954BE32C9B33E8873EDBDA492243EE8174DBEFD6D693E63B2FBBD3DC3E33EA0C9943DFCE23B3E0587653C27DE17BE1F17233EFF540A3EF31C38BED30820BEDD8855BE70B7FEBD7CBD283E95ADBB3EA875993E744A153EA9F4843D5BEC48BE2A4927BC50D2353E37F86ABEA7201B3E6F83B93D0F566FBD63ECC83D7D9EF0BD0A561ABE1346413D478ECA3DB7FD093E47F11DBD935CDF3EFB911ABE3BFFC6BD5B76283EDA6277BE2CDC153CE341A93D8AE230BEFF23F13EB78AF33C07D267BED3C4BABB475B483E3302BC3D85F81D3EA527033EB9D0A2BE94E8873DBA5E023F32C83FBD5FE8973E0FC56B3E87B5173ECF3174BD487BE23C1031F5BDCFF74E3EAF3EA83D8FEDA6BE5253AE3DC0B8EEBDF73785BDD75519BED207373DC23D803CC6EC323D3684B53E9E2F80BE651327BDF78242BFBF3A743EC32B8A3C23D81EBE46FAA23EB65B3FBE7D6D0EBE0B49A7BE84D7CBBEE25BF9BDC5CB1ABE33D1923E478645BD6AE9183EE444AC3E5897C7BED29979BD4E190D3D8C071B3D274883BE17EA173E3309623EBFF73FBEF857873CA7102F3E7778D1BE21FD41BD901983BED5D7D83D5E6EAFBD9B960ABE1AD712BDB50AAD3CAB0DE3BD480CF13C79F6013CFD3A03BD6A500BBE3F4B3ABD841999BE3BB5383DEDD0BF3DBE4DC6BC228699BD4DBF893C3BBAB63AC88079BD04613D3EA8EC803ED387E33D08CBC63DDD840BBDBF6ECE3CFA20393EAA37C0BC43AC9DBD3227903E3B5952BEABA7873E80A65BBDBA9039BEEBDE96BE24F683BE3177B03E24A82A3E4888543EFF6818BE7F4C54BD11154B3E774086BE771F4EBD8AB3E03D128A3CBEAA4C343D1BA370BEFB00C03DAB214E3D5BDE9D3CBBEA83BE4939B7BEA8ABF2BDA001C0BD6DDA423EF7ACB73C3C9F493E933FA5BECEC222BEEFC3503ED685023E6C298DBE832284BEFFCF55BE5F0EB2BEE1733D3E3D9CB9BDE08CFBBBE1D8223E6DE051BE4F4BE93DD983B1BE13B7FF3CAA4C5FBEC49604BDAB47B4BE9AC80C3D37F991BE5EC4C33B63576B3DBD0B863C973F433CD45E2DBD72608FBE5F1FBEBD4FCB96BD7F2194BEB834603CEF6CA4BB8B05DF3D6B6B243E2881F8BC30F4763E14802FBE4759BF3DA727FA3C992213BE9DA82F3E6C823F3E4F6D8D3ED3033F3E3A2AF4BD8A79C13D161DA83E80921D3E3F82233BEE70373E6323083E5B2F933E0F5F50BEE30CB43E",
      torch_tensor_32_torch.float32_3: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_32_32_torch.float32_3: "0x04000000A35C7A3EE35592BE814791BD072C833EF6BEC33DC1AB44BD922B833EEBF1BE3D4D42EEBED27779BDC930AEBE4D93E13DB743783E3CC2953EC354283E58AC9DBD4EF02A3E87E7D03DCBA4A6BD2B1CDC3DF94DBBBEA2441E3E8FF044BEE89631BECBDE4F3E4A02093DAD7ED0BDD66829BE5B41873ECC86803DAAB8E7BED0A8983E235B0EBE0FBE7D3E568B803EF64781BD97C83DBE791238BE05C2ED3D737888BE6743923DC4620BBD27FBA33E835748BC7395503E539C0EBEE380573C91B0B8BEFF64013EA02C973E87F0AABD5FB4043E0A7103BD4EE3BC3C735FA03EFE17A1BE625595BD0CB33C3EAA65103E279747BED693BDBDD7BAFCBDE762C2BDDD04BC3E1F0015BEF5457FBE52086B3DBD76153EC618093FED85D1BBEDEC163E1049313D95DED73DF8DA523B5FC3B93CC7600BBE48C5713D3DD5623E0B56BF3D94E3283E271D6C3E5B1C7EBD3188C6BCBB53DEBDD53F323E33E0943E5819A03EF9558C3EF947333E3D59E93D26682CBEF830093D9C8F16BEC3BDC63E5AB5253D1F62713E20D879BD652A2D3EB5CBD2BD054216BEEA445C3E1BCC893E356706BCF3A348BE181A0E3EA713B43EE420143E99AE363D323BA03D0B845FBEEDFA52BC4F7BB5BCA76E46BE3719813E27930DBEED564C3D3FCB63BE6B2867BD534FA53C3E709EBC45B1073E40389F3DCDBDFBBE97A0873E65E1BFBDA5AB65BE1FA0EE3DEADB7B3CA36FC2BC63E6733DA741B13CF4860A3E3459923E73E6B8BD0D947ABD7736AB3D71E8AF3D5F6E46BEC59BDE3E5D788EBE4337833E124DE3BDEADCDFBCEED10ABE1DD2BEBE7335CBBB93E91EBEFEAD8EBE18DBED3EF8F68ABEA759FA3B67552BBEEC9C4B3D2FA7C9BDCDE3E83EFC5E8E3C739BAE3E6FBB203E644A9E3D209966BE6A4DC3BCAB161FBD9FA6623CAACD02BE53D323BE515536BDE623A13EBB74F8BBA34EB63D12B26F3E3021833E6B2350BEB001103F0A69783DCDDF6CBEF3A629BCCF98373D3FCF9A3D58EDD7BC1B6D14BEDF42C73D0FA1863C076190BD46F58EBEBF8F91BE790C32BEAF35923EB08A9B3DCEF3853E57EE963D7843DE3AC9A2463ED31495BEC5CBD2BE2F88A7BE2F6F183CF7566ABEEAC855BC6B26823E7FD202BD8B68513EDB23003EDBD48EBEEF753BBEAA9B8A3DCC46333EEE31AEBD8A8DD83C8DFFDD3DE7E7523D274690BDDB299CBED28CE03CA72F3ABE48D9EB3D42B502BFA78231BE5DA603BE8E4AA3BE36912DBE4FEFAFBEFB2C3F3E6BB6DC3B6F62073DA794B8BDCB41AE3EEB0591BD4765DDBC107C91BE27E593BEB1A146BF676ADEBE002E5BBD4F9784BE79B02ABC97AA2B3EF21A41BC6A260CBEA5893DBD5A386D3D1B0DA9BDEB5A803D078C883DDFAF90BE727D02BE47F806BE1C7BBC3EF5629BBD5BC2DA3D4FD199BE0BAF983E285636BE159BF13D18227E3EFFD17B3D68E40DBEED926B3E61B83E3D5852A63DAA7E93BD2B8F44BC41C40F3D1EA619BE22DCC6BE110E973DE5C07D3D2A3E44BE47E0743E0067893EB70DA93D2D6F24BEFA3CF4BD0D1068BE1DC3003E58DC443D9376A53D27795B3E88A8E63BAB0D8B3DF291893E3C7097BD10A8873E1F4D923E7771D6BD0FA1E93D6920973C26A280BD57554B3E4BCE083EDF701C3D34F8CABD1F6F8EBEE672173E8D49473EB3BEF9BDFBE194BDB6690F3DE7F0B2BE528A073C27D0913C4B35CA3EE84B2C3E111CAA3D07A5CBBDBF6D953D4B8146BEB3DD42BE59B8C03CCD5B033E0E071FBEF8C7EDBDBD36503E83E8B73EBFEAB43E3B13E53D11A5943C43D1BB3E85A5893D65EA64BECBB89CBB8631AD3E1E9537B91D28913D7C28863E978E373ED9DE9D3DD14A84BE3B98233D53921EBEEF01C2BEB8075E3E1D40A33D1D9DCEBBB47EBA3DF359A63ECBF7A43EE35154BE77DC4C3E8CF644BCA4D637BE1B825C3EDF7915BDC3400ABFAB0BD03DDDEB653E3B97A53E0F67583E0FA0423E2F6094BDCCC21B3E8FFC57BEA6209FBE9FA536BE4AE7DD3D1BE8153E5AC4573EC40B3B3E5A9128BE13E588BEC33884BD1F421F3EFB419C3E27B03ABD43FFE4BD433731BEC682A1BE6978B23E5F11D6BD4CEEAE3DCE18AABD6BF924BD1B67BE3D5B9B453A887AE4BD68E4C33E2BDE1C3D5F5D753C908E5F3E93DD05BE40C9EBBCA4C207BC6E72923EEC87B9BD336F39BEFBD43DBE3DD26EBED5918C3DBCF23A3E83F380BE7A21ACBC4F5087BEC7AEE4BD770924BE9EEE99BEBD1ADE3D37FF38BED57D51BB7B246E3E79C28EBE2403A73E161C38BE638EF8BD6FC5843EE3183D3EA356BDBE4BAABB3EBA57D43DCB74C8BD0E0E363E3BD35E3E699F823CA301A4BE1B1DD33C405D5EBEA4E598BC000240BE70F6283E5B9CE5BEF156B3BE13C3B3BE9302DBBD38CE8ABEEA9AA33D0F4ED6BE9B7EA9BDC8AA403EA2326A3D7DA6533D7FF232BEBD65FEBCD2B5273D2F8A193EC79B313EB075B43EFAC0F3BD039ABEBD20C817BED8FE97BD3077913A1BF83D3E73B0003DA2B0A83D482851BCC3F9CF3CE83BCCBE9C2E3ABDB795A63EDE08BABDCDCC603DC8299CBD8EF52E3EB2D444BE8BB50E3EEEB129BDBA9CDBBD7702633DE0A45EBEC3B184BE0757CB3BC30A2CBD0D24D73C5FEF013E13C024BC4E6FA4BE54482DBEECC445BEAE889A3EFF6F123E933682BDDFE47BBD70AFE63D55E6A8BC7F9983BC97F197BECAE1C23B9C7A43BED10627BFBED33C3E67DD7F3E669B273E5BB62EBC92389F3CF342DB3DEFE3743C33A59DBEAFD6863EF24689BC4388993DD1C99F3EFC0780BC4FD0EDBD6AF6EABDFF7CBBBEC56A643ED345223CF32E02BD1AA400BE575B40BEB0021E3E5F63F53A7F51B4BDBB94963D0DE60B3E0DA164BD3D7E3E3D477D7F3CCBEAB0BE2382453EC7CBDC3D83DECC3D3515C7BBAD04F5BA4F1D0CBDA13C9ABE7AA79EBE0CE644BEEC1B043F03FF90BDB688CB3DB29D47BE355FB6BC832FF03DDFB71BBE5A21A93ED36E03BFE96040BEB2CD82BEEF65B9BE5B37CE3D5753233E282FE8BD07B8213E1545A5BDAF5C6C3D55B80FBECF4FD1BE30AC8E3E63CB4C3EB8D4DFBDC3F42B3EBF8F98BE1815F3BD4A0626BF1F0BBABD908D5BBD75F55D3DEB6C8FBECF5130BEA2FCA63CF2E24E3E7664C7BD1D2672BEE4170E3E66E5183D38868ABD3B73B93E43FA6B3EAB28D53D270C0D3E4F0E9DBD29BFA13D763182BE7BE2393E4AB5813EDF37A13D3D2CBC3ACFDAF5BC01D02F3E8A46453DCF1F92BDCB64033DF27A3D3EDC7E9CBEB8E74E3E2F98FCBC3068C8BDAA8CC8BCBA8C7C3D431900BD5D76693E25B8DA3EF3C2863EDD7427BDA8BFF1BDBD4BBC3D82F4F53BB368BFBDB2FF6DBEFC2A82BEB55B993D799CC6BD703CA53DC01C3CBD612FA13E81C1CB3D9765643E510A323BABEB343DA6163B3E5960273E10F7F839E6603DBEA00FA83E63030BBD83777BBEDDA8F03D723C9E3EE7E2AA3D13F0443DCA04F83D680D503E6716A33E49D7463ED3E69C3E900F5ABC7A9B2BBE3D08B83E1ADB553ECA596B3D1FEB85BEBAC86CBD62C86ABCF47988BE373F143E984CA03D5B339CBC9B7A2EBE7A3ECD3D80D7F93CEAD3C9BC5064643DCBA43CBECB40DD3DA88EE0BB0314903CDF3773BD60B93FBEB0FDE1BD1F64C33DFF400FBEBEFE96BD2731A93E3FF4363EAB9CAABDB87F75BC2A98D83DEC8523BE616146BD63AAF3BD48DB0A3E72D7F33EF9BA3ABD3BAFEC3ED2649CBD59213D3D5F3D06BE39648B3EB38EF93DC822E4BEE37A97BD5AD9573ED329013D199C0FBF7792C4BDD79223BE5DFFF3BC3EF5B23CFAA4BBBEB3B05D3EA7154DBD1B050ABE5B8398BD47D800BEED0DE0B9C02E9DBB60FD7BBE61E0AFBCA813B83EEF9CD4BD511100BEE9592EBE7342C73E50B1BD3D0BCDC8BDB830A03EE60BC2BA5255CDBD65065F3E147E853EEBAFEE3D5F8F27BE0793903E45A9563EF7935D3ECBBB30BE955929BEC6A9C33D4AF5EBBDF0A81A3E025BFD3CEBAA69BEE7A81BBE67FC233E3F0403BCAABCF1BD8A1E15BE25EF6BBD59F49DBE8B77983E72BBA4BECB97263D315B80BC5B252D3BD8C4ADBE976F7EBDD70A88BEDB9A93BBE81BA5BEFBC0113EB098643ECDB3E2BD3662213E438370BD4C7345BD4888643D131FD53ED9581BBDC5E0673E904EAA3E1056FEBE0769F03B30B0973DA5C795BD2E6F1EBD28D2003E6EC187BE1DB224BDAA02CE3DD145343ED36BC43EDC0339BE605BB7BE7310A6BE7F38B83E6B77A0BD9118313C90AB243EF235733EF30027BE53A645BEA0C21BBEB3038A3D8D8C8F3EF33709BE2A21023D3172803EC8F37EBD073623BD6EE99E3C0FD36E3EBF9A163D9D526D3CB471B6BC1869EEBDB724603E86A2C23D6A1E743E2AE95B3E93286E3D3D20A4BE8F6AA13EC09538BE034BD9BBAF22C9BD73824E3E0609BDBEA55412BE1C4C463E70B26D3E0312A33C90C0833E046EB9BD7A3866BD3F7FE6BC35F04F3E6F7354BE888367BEB03BF6BBA37F34BDBF4B76BDAF8D4CBEF88BA33D225D6BBC1320313D5E662C3DAF968DBEE3456A3EBAEBE7BA5529EC3E03C5E33DF3C283BE770DCDBEB078643E28D6EB3EA532AABE4A7086BDBB9C493EB635C2BE32F585BE578FA33AE0CA6DBE0E61C63EE9C5183D3D13E53E951505BC1DDA193E4F2F5B3EE9FB9ABE4766443E9FF329BEF89857BE7FB3A43E5C2328BE6A0BB7BD0391573E03447FBE22A98EBEB22815BD9548EABD39C031BE107F91BC63CC6E3E4490C7BE47F2653D4D6ADDBDAF9492BE00D6683EDACAE0BAFA4790BE178C863EA2050D3E3F61BFBD06A29DBE8BCC74BE88555EBD6B9CDB3CFF0A1EBE4931843EB659CA3E720B80BE7D1EC33E4BE6BD3D0263E5BEF09EAFBE9AF8E5BE595020BE8D6B803E60BA1D3E371396BEB49BB3BB679B093EE01C03BE1FFF063EEC48243DA708ECBDD32AEEBC539B21BC2B26613DD7A25A3E099B82BDADD57BBDACF2273EAAA674BEDDFEA5BE457849BE7E46A7BD8E0FB2BDC116AE3EC61488BDA5BBFFBE314F943CAA1181BCA33C213DC32F23BD335E0BBEFA366DBD4F64B13B10E09ABEBBD3073C9A9EB43E7BF6033CCF9AEF3D1279D03AF305D2BD3A4EE13DE25740BEFF1E95BE43FEAABEFFBB173E5793463D8D74A6BDB8D4143ED0C289BC60FEF2BDC02D1E3EF5EC8DBEDD590EBEC20EDDBD72EAB43EC3EDC9BD43B21CBD9D0DFFBDFDFAD0BD7A824FBE1AF395BE2B8A39BE166D97BE7F3B25BE2AEFD1BD8F9B94BEA39E0CBDFB23303D463C913DD142373DEFFCE03DB093903EF52951BD1441A53ED8FC59BB56B9263C73004EBDF73CDEBEB0A0CFBD8F585FBDE93C463D6B595E3DE316DE3E419B363EB3B8ECBC2D6BFEBEE6D1AE3EE44BC73DBAE9D73EE4A048BD10EBF03D222F74BE862D0EBE9A32623E13F603BEFFE321BE2B905DBD773221BEEFCF9D3E79479E3DD2714EBEDF6CDE3D29E018BE8353C33C6257F93E4F1F86BDF3402DBD4E3786BC045130BEF8489ABEFF6CAD3CC437BEBC708BCEBD409D38BD4F1C7F3EC4520CBDE7BA8DBEA27D613D70E50B3EEA8595BE53B4DABD7349CE3E7A084E3E51C6943EB2CC693B9BAB273E2BA7833E8D15603B93AA72BD1A18C4BD739A8A3DAF0FF0BD3126A5BD4D1E50BE7569BCBD40C7E53C5DEE813E00631638C3FF883D7214113E285137BEF0E5D53E38E95D3D1D736E3E6343F4BD8B7B12BE4A5B9BBED2F356BEA41C033E83B72C3FBA6E13BEF71065BED34894BE00866FBD9C4AA23CE2D3543EF380E63D28B92F3D0BB0BEBDBE8C883E7F4029BE95FBEF3D81B9A83E82F1503E705E15BE741FC73D159008BE9C040EBEF38BFBBCF7F890BE",
      torch_tensor_16_32_torch.float32_3: "0x04000000A55068BEF224D73D87F9A1BE7CE01F3B9700793D46C8B0BEFB9B643E1D3FC73D2E56043E8B921A3D3CAE12BE0AE5B2BE95C0B63DE4FDA93D7CFB34BE6DB3B3BDE991BABE53568DBD689452BEAEA008BE723AF43EB6AB10BE88EFAF3CC52171BDDC7483BDD2E2FBBDA757DA3DEFD1A0BD808DB33D67814A3EEFD803BEC3D950BE38DACDBB6F59343E9514D4BD54B41F3CD714EB3EBBEA95BE6EE233BE4521B2BD549F193FC412C83EA788A4BE40A21D3E3B6233BE0AA97FBE4D2518BC093A07BECA56E5BD661C433E66BEB1BDE80AEF3C1A93DABD93AC6ABE0FC855BC972BF1BE9825A9BE3BA7A93D67EE3A3D7D42163C67B301BF4871F1BE2ECC30BE333D753DF82E1DBA6B79213C32488ABDAC40313E233E57BEA0B83FBE8F75833CC95F443D077B853EB762083ECA69513DE6D614BD685B5F3E983CA93D1A464D3ECA8F0A3E1190333CD325C23D9ACC21BE2F9E49BE8304C33D62680B3C423411BD2C60933D3B5BDABCB9B5AB3D5220CFBD8F3FC5BB8F16893DEFA0633ED75EE63EEC3A893DFC5501BDD8C1523D49B48F3C979B623E17E5113CC3EC153E96701D3E42952A3EF0E67BBE45569EBD35DE043F986AD8BD9F47CD3D5CA4AC3DB74EE3BEC138203E4BFFD2BD9F7EC9BD3757FE3D3C15853DCFEE34BEC2B60EBE8D6270BD4AE92B3E60B56D3DB667B43CF4938B3E93A55EBEEB94DABEC03BAA3D853F723E03B695BEEBFC82BD12D68FBE9B6A0CBE19FD373EAFAC9CBE0A061FBE0B701BBE56BCB73CABE1003D141C113EE354BABE7BC5AA3B951B453D7AFA72BEC87557BE2B38263EA0E433BE5B79B43ECCEAA5BD739BE2BE9387253E9D6EB0BEE42635BE275B5C3E0C404A3CA0B9693DE49B87BE77D904BFAEBA8D3DC70F193D7062F1BDA8281BBE0DA7163FD1C94C3EC3DCBF3D1F842BBE31C895BD1F24A63EF0480E3F6140BB3E79C9803EDB75483DEEDE3B3EDA1BD93DF2339E3D25AE7E3D95F6713E8BB28F3E2AB6333EB22A5ABE37C619BEED19253DE3A589BE97D7053E0D16143EE038D0BB67EF873DA861DA3DDD430ABFB23BD43C0FA7783EC3A7D63DA49021BFCFB3A83DD83F1EBEE38E8A3D57D612BE835DFA3EDE6284BE4B2E92BD65615BBE74BA1E3EA77D1E3B8E2908BD3B41813EAB35063E7B21E2BD07A399BEC78BB9BEA3C125BEEBB7D33ED81270BE28C8ACBEAF3DA2BD9BEB81BEC0C2E23DC3C6AA3E3ADEE3BC786E2EBE0FCBCBBCF04BE5BD5D9373BCB64646BC77E3AC3E238711BE1D3C2BBD0F8E68BC4517CCBDEB58A5BE2A3AD2BE709C433EDBEC46BDAC7A933C2C7D23BEABAAE6BDD62F1D3BCA3B05BEBA55D4BDC30A3FBE45F6EFBE302F62BEBF2371BD70114E3D4683213D85AD553E048A123DAF34963D8E84463EDD07893EBAF7843C771238BE5FC5DC3DD3D3443DCB6A6E3D55EEF43DDBAF9CBC128D9CBEE83F28BB6459133E180FBA3CB2BBD43DED6DED3D1325273D9BD5843D0AB6693D8AD7EE3D0AFD6BBC33C40A3D46DB29BE7A0AD1BEC838AB3E72E5883D4B7D373E373A57BE2B6A06BD27DD68BDB538A73E7D8335BD738C40BECD2A3DBE4EE4973CEE9C85BE0F6A783A0A9BC13E0B49C5BEB33EBEBC3059C13DC007ABBEC230453E01FC363E68C755BC2775493DF235093E6A5FA5BD145AC13DA3215ABEC8F7FC3D8B574DBE1CFE083E8B4F043EF7A906BD521756BE1AA850BDC7F61B3D4B7F09BE3B5322BC998516BE36E9A83AD2727FBEC1689F3EF7EA46BE4AA553BDE7CB863D76264B3EB59E413E7DC75EBDD30129BEAB2C19BE933AAC3CE55837BD523FBF3D7C39AA3E486443BEAC73B8BD43F854BD859DFABCE6E4BCBDBC8E44BEA072B4BEA7C5B63E4BB0B7BEA2F8AE3D67C76FBEABCC02BD134D15BE042AC0BD5218963D7FE091BD59FDAF3E25B051BEDB8B00BA5FFDB5BC9E0820BEF5A678BD06DD183D03CC813E0C1B3ABE680AB9BD9DE8D03C30308E3EEAA85CBE1227A4BEF3D6043DFEEFB9BDC8E3F63DFA18883D273B94BE13E99EBD5D3583BE8B2F453E8F9D2F3EC0E5ED3D4F4CAEBD64D787BEA5CD6D3EE27897BD0F3296BE37620C3EC3A483BDE0D44F3D46350DBEA73C99BED8F0363E2C3F113E175E9ABDBEC3B43E2D14483E42975F3D92E88A3ED73DD9BDECFF18BEC32D413D28ECFBBCAC9C063ECF26E83D635B1D3E9E449E3ECD174F3E7D24173DF2B069BE25EE6C3DC0F967BE2BD9DBBDCAF0573E0E4784BEB82C8C3CE6E081BEE3F7523ED52081BED0D2523E7029D3BD5899423E2154413E9320CBBD27283C3D4B90803EBB0AEABE8D17D23DC6ABB9BE03BC913D5801C03CAD71FB3DDC8CB3BDB590053EC56B7D3EAF2DA4BCD761063F7BDB7ABED0C3833D3D30513EF20F10BD95532B3EDF1C86BDCFC2CE3D325AD43B99CC03BEF8B5443E1ADD73BDCF000ABE22E0BDBE4C8CC1BC508A8DBDD168863DAA8C653EBAB5E63E9FFF743DBBDD01BE8F12433E096B9EBE77B1803EB9D4483E2F52233E16C3043D508B9CBE854AEABC875D053E6315653DDFEFA83D461525BF42FE43BD977D4BBEC9D5183FF80CDCBDEAFFA63D3F087DBE94D2C5BDB0B190BEC74FD33E91F94B3ED756283E6671A9BD206E41BE292AC5BD8B40533EE389A8BE5229AD3DB085DF3E602D70BEA9F8CB3E0FF9DDBE73CDE8BDE517D83C1C7018BE7325653EAADEACBD9D66E03D3D54DDBE89EB133EADE3A9BE6F5E313ED7036FBC9086D4BD474DAABD7F4BB93DA0E7333D9ED6253DB36676BDB59862BEEFC64A3E21A6B33DBBA0ED3C6A95FDBDCFCF4DBECE2D09BDA3A03B3D90B9B7BD01A9AA3D0191BABE1F10883E7724C03DC6FA413EF37EAB3E3B76ADBC52DB9B3EE6178CBDAAD6873E74D12CBE3F8E823E7B3982BD42ECBBBE9F29A93D44DB18BE4D66EE3EEA740F3E",
      torch_tensor_16_32_torch.float32_2: "0x04000000671522BE9E348D3D4B8CDEBD7421943EB807CE3E1D76E33DA770C43D6CDD18BE93AE90BD45881DBEBE35A039FD697DBD02AC39BEF321783E59A7B6BD28C4883EC80DFABC74D73BBE07C89EBC27D275BDF3A0E53EF067073E0344C6BD70365D3E4CA238BA8A5EFABEB51A133E783E833E9506713E5FFFA5BD07B3C43E52F732BE82CF83BE4B1466BE7563D13E3B108FBE69D030BE78F1E23DEABA9ABE4DFA70BCA1179F3C2C56203BD309743EE3AC393E742499BEE72739BE448FB0BDEB0D183D6B7ACB3DC76A7D3DC6598A3D5790023ED62FB73D974A893EF84279BBCB86543E9A2EF7BD52D9DD3DFE9923BE8740B23DDFB23F3DAEDD00BDCE36003E9FA3D2BDA57CE2BE483D57BBDA9E72BDAB3014BE0DC56F3EB18B86BE761989BDAF27ECBD9B6851BEBAF991BEDF450F3EFB83773EE33A0EBE5CEB913DFF2C7EBECBEB1A3FC7CF843E048BC1BD40FF803D4FD2043E423F303E53409FBE44D0ACBED183AEBEE597953D23D0C13CDF0C81BECA8A69BE736A0E3EDB7A8E39D59F613D4FE9483E20BA92BE8D42813EC70F573DCB115CBDB8CB133E1765DFBDA0D623BE9B2AABBB5FBB093E93D13FBE271A003DD70B84BE54BD47BC1A30A33E847A2BBE1521883EB7CDB2BCCF8511BE8345053E1B6D003B7EF8C93DBD93C93D9D77B33D84601EBE95D21CBEC77EA63CDB2F9C3E6666BEBE4BBC413E7BDA43BE635B863DEDA99CBE11D1CBBD9D793C3E6D29CE3E07A39B3E2637B43D393348BE6AAF68BEAD8BFCBDA518853D3CF535BE906ED03E0B367B3ED528633D704D373C77A60A3EA35306BEC70CB03DB2531E3D6396F93D8BC6D6BD7DFF893D250995BD17BDA63E12393B3D559AEA3D231C133EABF8D2BDB9C3933EE60511BF77E196BC0215EC3DCB5CBFBEB2EF81BEA0CF783D0B2D03BE5B15BA3D74D205BEF77C263E4C96AC3D2B638C3B1713893C35F9EF3D2DF56EBE862F16BE3D98493DD5D5AF3D47DFBD3C275C5BBD841711BED75E963D03A8203ED03A90BE57E61CBE9E6EA1BE32B7E2BD939A2ABE43D74E3EED6C153BE3FC2DBD49A29F3D3095493EF102BD3D710E053FF57466BD9580CE3E7FFE673E564543BEACDF1C3E1C05B1BECCBA02BFAD2EB9BB251B0C3EFF3213BDDDDA48BE108651BE8A082CBD334EB83CB0D0EFBE07389FBD5850ECBC070B463D49E115BC5B32433D16F0263ED2DD75BD839E9C3E57D4083E60E51ABE9BA2BABDC332A4BECEC99D3E9BABF9BC4CB91CBE3ECA923C5D0E723C99789DBEA3AA82BE020883BD0491AABEC7399DBE0BF23DBEEB87323EEFF3D2BC1A3338BEE4514CBEC74FECBEE7F880BE5B9949BE9B6900BA381A103E0F0D013E787F243E2B95183D73AEC1BD08FE86BDDB15B4BD0336263EDDF2DDBE947E35BE36B4923D2EDC8F3E533564BE0B23FE3D272A063E7017DB3DD3A6133E145EABBE53D2D8BC28E73BBED4FCB6BD1C0C853E846501BE5BFE7D3E330A74BC7520053D2DFD643EB0B74F3D68AF133E94E9853DE7D75B3EAFC5853D8D9B55BDF0AFD63E737E893D6FD9D4BDD4F9B3BDE2E3E7BDFB8F7F3D0329033E0707D03EBFFCAF3EE7F0873E900CDF3DC764973E4D30AEBDB3549BBD7717E53DED00AEBE7D85263D0B39A93DA6F51A3D327F94BE38F072BEA7DD4EBE73EE4BBDEEB9C73DDFF50EBC116809BE3EBCAB3CF06D51BDB8AA4D3DA485463ED4D3C1BD3BCDB83D2B3FA1BE86CABD3EEE16823E9FCC3B3EDFC89DBE4A61F13D85E4B83C757B6D3E4335C7BD7A31033D1B8991BE0B1983BDE79C74BE4F09CE3CC2EF693D99AD12BF27F019BEB06170BEF0CD153E035B5D3D97E0043EA7C053BE8222C7BE1220AC3D962586BD2317E43E9864BDBDF422A7BB556227BE88F06CBE30333D3B3711B33DECFB0D3E7B57E63C4D8B85BE5B5D6F3E2FD69ABE6A8139BED2289C3DA1E03CBED3CB0ABE538F3B3E7175893E8B938E3E68E6DFBD0F1EC83DD6D4C5BCE7C6DCBE72E875BE72184FBE0F9F12BE902E47BE0FFC50BEC123253D5B9C0D3CF3DAB33DC3DEB8BE12279A3E2E130A3DB95EA73E509DF4BD10C627BD16AABBBE01DFA5BDDB46073DDFC4943EC865183ED36A393E25E7D1BDB0CEDEBE67113DBE9BF088BE8A93F6BD0263FE3D6E1591BEF3B72DBEF74B843EA6CB90BE53D08EBDA7C9D6BE207D7D3DF645243C0005343EA223BA3CACB2B9BC4CC295BDD0987A3E32045C3E5D0CEB3D07C8CE3ECA97743EEFD8D2BCC069E9BD7F7B763DC91741BE2D1470BE57AC98BD144A8A3E9F6431BE0053DC3DD5C76EBD4F0A273E62FB08BEC865DC3D496EA83ED5BF7DBE782293BB8B3F053D8060D93E6BFD62BE4EF68DBD47CF3CBECDBB4FBEAB3BEB3EDA048D3E6FA041BE344BC0BD74AC8B3B25A82BBCE760863EF7A8563E02DDA63E73DA623ED545D63D4397063E9044EDBD7D128ABE45D2A1BDD2649FBE0F2804BF4F22B73D23753C3D678AC93C5B16C03D4A6808BE5ACA443E127BDD3DEBF79A3EF9A243BDD797E6BDC17FB4BDCB60F7BD7B5D9ABDFB3CAD3E8B5EE1BD2F46B1BEED8290BDBB5AB5BD4D4A153ED82BD13DA06D6E3C83F462BE050831BD59D496BEF9C6C0BEA85E943D4FEF20BE2CA4B73E632A6BBED7DCF03C44620E3E0F691FBE10BA78BDAA48A9BE8A4C463E577E8E3C573A813EDA449ABE2AFACD3E7F2666BE0164223DA86792BE9D3951BDB1A917BE7C593CBB87963ABE6FC34C3D8FEB9ABE13D14BBC913733BE2C6E85BED842AD3ECBBE173EA73FD43D419900BF15B143BEA37C45BED3494EBE0597283E2634B03D32AE4ABD02418DBC569F063DDB83523E3A00A3BEC352E2BC6AA48DBE3D16EABEC43F41BE71F7323D773AA53EA3BC58BE8050A83C338B30BDC69D8C3D1536D43BDDB6143D103663BE069DA1BD65F479BD",
      torch_tensor_32_32_torch.float32_2: "0x04000000A008403DB568B4BD6DE4B33EE5DA483DE0126FBD2361913E1A43EBBCB8FD36BEBB62533D07983FBD25CE823D6AC14FBB57828F3CA41EC9BDB4AF973BA51D81BE1F840B3C78400B3E37D7C9BD3D81563EDF0DE53EF5AD61BEC3C6233F7F82983E736DA3BEC8A1EA3CC9E7143E7ACED63DCF9B9F3D2508E83C9B358FBD0B6FCBBE4F3A793E3A1DE6BD096787BD56D0223E07989B3EDBFC4F3E05E4C6BDB00E693E42E4F43DAFBE5CBDD91BAA3D062922BC6EE9903DE5B5DEBDF952843DCDCE733EB8D760BB87E1243EE91912BE861E923EE71BD23EA5505ABE557EB9BE832ACA3C9F98413ED9DF093E564235BE1A3476BD9A0E493E5B6F263EF2A3EC3D283AC33D3E8493BD047033BEFB04C43DF18805BEDBA331BDABCFA43DF528E43E43722D3E9B4F8D3D0CC0A3BEC77120BE12A5423D632355BE85BD943C2FED8BBE27D15CBE3508E2BD20AD9D3E62874D3EDBC522BE6ACE1B3F436F15BC598C39BC75B3533E22B30C3E3BDD463D3A2A5ABEA059F1BD6A41EA3EF8C293BEA8C5DC3DE3362DBEA5602FBE858A333E2F7D3FBD57BE08BD2C573C3EDF0DA4BE8532C2BD638157BEE1970A3EC957003E5103B8BDAB08173E77BDB3BECF05B73DBB1B06BE4ACD0F3E12B506BB08ADD73EA7C6C7BA6F0B073F5E90C93D0AC8663DC0B30FBD6F8BF93DA73A803EA816EFBCE593953DEF237ABEE4238ABECBF0B93D9F624C3D40065BBEBFB40BBEEF49AE3C5540C43D9D79EC3CC7F0ECBC736039BEDA248ABEAA847B3ED779023DAF6C01BE2247D1BDF313533EFE17ADBE38EBFC3D11C7133D5EC8243E40C9443EB3F29D3E4D1282BE0FE8603D9B73123E1AD2963E436655BEDB4C463C83E7D3BE98D63DBE05E751BE76E10DBED5D45FBE04D3863EBA7D2D3E360DB0BCDDD1243E97822FBBF129123C7521833D8526E83DFBD80A3EF7B895BD99FE2ABEF5A4EA3D0DA800BD973BA43CFEE9B13E5341643EC37C9C3E983FCF3CD3282ABE6DB12FBE23571FBF31D8253E0B3DF439374DE3BDE3BA2A3D7D2943BE4017D83D1005B2BE2F6C5B3C3FD7C53DD5D08C3E67E2F8BD275C00BC4D37FA3C6390CE3EE27389BE8296683EC5E48D3EDB23123E2759B0BE71259CBEA31593BD07AB733E6F9135BE1B7BE5BDC4902C3E4F4225BE1D639EBDEF4218BEC3EFC4BD30740C3EE3E8F5BDD4A90BBD23039D3EBFAD31BE8E9B92BCFD73A43DB266C0BE8FFBA53C8DD1D9BC054AE9BC1D5D873E97FFD13EC76918BE02F999BE6B7C2E3D1A8BECBCA069AEBD7F30A23D55F002BE38B90CBE5085953DE2BC943E23E486BE4E6E043EA71AA8BE874D1D3E3F6883BDBA79B7BEDFAD663EF7D045BEDD4E5C3D7BC21A3E54668A3E13D6BABDD2F603BE587F703EC9F439BEF0C9703E803572BE4228D4BE9835CEBDF06FD23D35C2C73C4BF6C13C8A5A893E126A02BF880F7A3DAF672D3E5D4AEFBCC02C053E326CC63E6F4DC83A1679A6BE277B423DC562763E2DBF403D295E3A3E0E179FBE0A9B403E8BF404BE96974B3D9E270E3E24748D3EB2AA6B3E6A1F0B3DBE4990BE7FB12C3E80FF77BDF361B8BCCFC7E6BDF188BFBEC01E4C3E68DF6E3ED744133E5304203E37CC3ABE61CD3C3E4F4F80BEE4269C3D748009BE106F673D2625A43D7649BA3CD768823E954F7CBD66099A3D0AD5573DB9F0B1BD601A18BED25FB6BD35577BBECFCA19BE030A94BDAF71EA3DE04DCD3E5DB8E3BE1BDD543EB95E123E27261F3FCAB476BE501ED2BDC76F39BEF37EBA3E5637273EAE68CABD4DD2F1BEA38BBC3D7659ABBE079A9FBDEBA8203D4F3188BE2A8B513E0F70E4BE8D3EAABE05A364BE3B3F043EAFF586BE2FFB18BEEE782EBB5C16003F28308D3ED82F87BE6A03323E45D0DFBEDD9D4DBD5BDE843DA57EF53D03CE1CBE721115BE6B292D3E28A5DCBD903B99BE9C36A33E3F97943D311DC03D205E673DFBB10F3F2F4B973EF02E4D3E085D733E9892AB3E444A2FBE9BA31FBD2F01BFBCFBEE9ABE8D1A16BE4BBDA93D3741713E255EE6BE27BC62BEF71D9CBEFADBEE3EA0CEEFBD7CC98A3EDBE277BC6049823D3295F93CA01B27BEEA89ECBD6FFB8F3EE5F60CBE8740D7BE08E5803DE53E8C3D2C809C3E9B99983EBDF0CC3DDA15B5BD229DAF3D0355703EDA1C5C3E5C3790BE18DA5EBC4B06ACBDC188B33ECBD691BE5275EFBD155AA7BBF8F93CBCF7DF9CBE139591BDBB4533BDED9BE9BD02754E3EEF8393BD47450BBD2A95E6BEFB13E8BDEAE21FBDE50D8A3E983EFCBEE82BE13D97D88FBE7BAF563C624A013E26B68FBEFF518BBD04F00EBEEAFA26BE7DDF1EBEA867163E67598D3D0FDD203E33FD423E1FAE053EA238FEBDAEFC9CBD6AA109BD890D3B3EEB9947BE5A31A2BED5DA38BE7FE4723D15CDCCBDFA1574BEE077A53C2B8C2CBEF125263EFF8DC7BD1BBF393EF34199BE665888BED2F5FABD31228C3E0F9857BD43624A3D8F85F3BD37760ABE874CA23E106DC93DE990A2BE81F5813EBA6BD4BD022B87BE3766D7BED1AA40BD68885EBD685B453E6695AABDBF6DB63D13348F3A40A81ABD31DA483E0F9CD93D27560FBECBEF8DBD43940A3E90F5DABCFB84CF3DA02CA03B65CAF6BD9D3788BE227C34BEE4401C3E50F8CC3C27BC723EE35634BC590F0C3E8C68B2BDEBA13ABDC38DF83E74A5203EDAC4623EEF19C7BDA75E58BE34062F3DF62D163EA35F1D3E6BA5D83DCA6C253EA7F1BC3EB35C723D322435BE3DE25FBD37D984BE18C5C5BD6F3CC0BD7A2199BEF053053D36514CBE1538153DF0D3513C6DF3423DE2EE9A3ECD767E3E92E290BE13BB5F3EDB89C1BE47EFD83C8AF8583E7B9920BE574720BE2328C9BEAD05AA3C6BC1A4BE2F5A3EBD78E6B3BD2D8016BD13FC103E5EE2163DD26D143DFCFAB1BD6F4C7DBD39CD383D4039EFBE5FEEC3BD921EEB3D8B43B33D4632A4BD2A3254BD8CCCB93D73A5B43B34D8C6BD5BD9CE3E905945BEB20DF9BD475AAF3EEE9F1C3EBDD2D9BDF3A8043EA470B6BE26623DBE1786A73E5BE7A8BEE895803D551FE1BD7D6DFC3DBC30113ED350BFBD676103BECB3F663E4363693D3754BCBDCA2D5FBCE89F963ED39476BD60C3E53EED4B86BE577607BE232C1FBDFB7A623D9DFF96BD92BBBEBD2DD11C3E57D9A2BD3394BDBD6FFBC53B4F15A1BE22E38F3E1AD7E73D837466BD078685BD129A593E57C468BEB25160BD4F204ABDA64405BDFD696ABECD84B83EF47984BEAF3B8FBDA4A11E3E4FD4813D00F45E3CD9838A3E25A242BDBF4C613E7011C5BDCEBF4A3E4BE4013D5767123FED2E183E65FD543EAAF59B3C2FB647BDEBE8C0BD3F73D63D678894BEF430B9BD0A4386BE3B7E27BE72C8F93D32892F3ED82C113E9239B5BD42FF2A3DA3D8513BAA42D1BC6329AD3D524FD2BD971E7ABEE2FBE9BC17DB083E4EB7ADBD446BB03DFD6F67BE3A5BD73D6BE9483B43940ABF583D2D3DB33EE4BDDBDF513D234F4E3EDFA63FBD939007BD4D97D0BE1778A63DC8A50C3EA6BA83BA57BC87BE03B44CBD9F37EFBE582D543E6071B6BD1CCE12BE1377CFBD43CDC83E7EBFAE3DC3B257BE2284B03E6FA4963E91AE9DBB235220BE70D65DBEA8FF5BBD7FCD91BEF7242D3DC4D42D3E9445213DB82F993D1F6815BFDD595BBD19391ABE895BB43D5B769B3E4B240A3ED058A83E307A4E3DDFCE703E4DE30CBE2B644FBEE0FABF3A9AFE28BE152D0F3E76BBA93DB384943D6D7A203D8F279CBEA34394BE6860B63EB875C13D921CF7BD59418ABE5F3DF93D52D5923C5343133CA91C94BECAB678BE03DF91BECB76173E6EDC1E3DDEC187BE1346AEBB50E26F3E5B6928BF6B62F73D18D926BB382118BDDF0C8BBE8AA650BC5A1D70BEFB0FD4BDC25D543D52052CBE20DE243E85216D3EA34EA5BEB3B40DBE70BE6B3D6546BB3D2507ED3D00C8CABC005E5FBEF57714BE1F7FEB3B8EEA433DC37D6B3D256144BE455B453EE33C943ECF04DCBEB3EF92BE7B0A873E1BA9953EAB6491BEFAB4FA3DED6E6C3E2DFF90BE75A80E3D0592B1BDB6D1AFBD40DD55BD8BEAB13C4017AE3DDD548E3E3829953959EA883EEC1D4B3E2AD30D3EE8328DBE4DB501BEBC150DBE99211C3E76999D3E439BFB3C0260AE3D21CF383E6B58B8BCD8F771BEF00EC03ECBF21DBEDB39E5BE2BB917BEDADD793ED73C5FBEF782603D3BC28EBE40FFDF3DF8C7D43D35D4D33D733D0CBEB70B963CF9F22ABE4308343D3D0CECBDE05239BC783B42BEF5C7F6BD9BED913D73A8D2BD5CD413BECD39FA3D759F6B3DB0315BBD35D169BE8E60813DF3D3D13DD50EC0BE078CDBBD16ABA43D776ED0BD5851C23C3B887B3DF30F5F3EFF233C3E276EE43D438DCABC379871BEC1E0983D3630B53E6B33073D30D3693E8870EABCD81510BDD0C04E3E3D5361BD5F82F2BEC778CFBD70E9663C7612B5BBBD2CE43E5B9C27BDA368A23B0786D5BE31E72C3C2C958C3D43C1FDBD5FB52B3EB32A173ECF3F9A3D2DE588BC5FF45B3D325F62BE240B803D0DCAB4BDBC548ABE9864A83D633012BE387701BE4F27DEBE6F31C03D47304C3E4C3A3DBE5AD0C4BEDBEDF23DC36B14BD4797FCBDAF0AF0BD8B8FBE3DD69B32BE626302BE6D52DA3E8769833D3C1D9B3D9B5E193E8A0594BE6955213AACE60BBE46F7A93D8FDB813D282B0E3E7BF9783EA762553E2613033E9F34A7BCD3A4443EB0584B3E67B6C1BE1088513DEC1F80BE78C7CF3D79A086BE876B2A3D50FCBB3DE2D677BE1F5BF43AEFC7943E239005BDEFBEEABD73530ABE9F1D0BBE7ED22C3E70843FBD0027A0BDC8322E3DF98D063FB5A23FBE7436B8BC1FF0C43E8625423EBA609DBE12FBC53D02940B3C53C3B23E435805BD924D94BB43DD613DAC4B8BBD9A047FBE54DB22BE55C064BE8B7C55BCE3686CBE78E1BCBDB2B3C2BCB24D773EC73EF0BD4BFAA1BDDD4D49BE8264A3BE3E6920BD36AA3EBE839088BEF91C193E48CB9F3E5D7D2F3E7B352DBEF34CFC3D56C817BD07409C3E978227BC3335EABD8B0D003C85D1483E8C879D3D7BF62B3E5301923E28066DBE59B91F3DD379BFBDC78DA23A472CBCBDBA6DACBE11DC89BE702A68BD89689C3E3DE4FBBB9800D1BC50B672BEAF19413EE46722BE5F12D6BD872A8DBE5F00B2BEA6C0303D87D6B43DDCAC0F3E2E761E3D6F99B13D8364BBBD15EE913D14DDA2BD1DF800BE83DB033EDE0E2DBEA06F5F3DFADA813EC063D63C774977BD190A05BDDBA575BD8BC5AABD99EE85BDD8C0453E53FF40BEB940933E63DA333D952960BECA6A9DBD386342BD1FFCF33DCDF48ABC39B521BEEF611E3E0493223EBD941CBEF9A0A83E8BA50E3E18DB493EDD1F4E3E41A60F3BF361103F364EC23EA1601D3CE7E7113E7B36853E5E1F43BE1BC5573E37128C3EFBA03E3EAE9694BE3F6310BD403D623E92E8EB3CE3043ABEF5C5663D277839BEBF48B2BEAF1A6B3EF1B2203EC3DA03BE574136BEA7B50C3F7F6809BEF7C3C5BD0F0B2BBD50688BBD17993C3EA060DA3EE7FE173E2C303E3EEBF891BC1D9274BDB79E48BDEABB4B3EE0AC173E5D37BD3D667C4ABB6F0D8BBC5B6E03BD3676ABBE663E14BE9117A23C3186253C8D0A1D3E858263BEEC1044BE8F7E4E3EFD6AA0BD125BA8BC284262BDE742FA3CBC992ABE276B433E209D673E776B053DCBA12BBEA703C3BDFDADF9BCDD6F9BBCF7B53DBE7FBA00BE423663BE194CA13DBBB35E3D9B8FD83D91251B3E0FB4C43D9AD051BEDF7C153F0105913DDD6B71BE1C9EC2BED8534E3E0AA7F5BE8E1301BE3B5FC9BE8842DA3D75E4B6BDA02BDABDE732C7BE0A63E23D7FAB9E3E1FA59B3BCAD25E3ECF7552BE",
      torch_tensor_32_torch.float32_2: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_32_8_torch.float32: "0x040000008B378CBEB345C43D0A1CC7BD9728893E6978123DBAE4E8BEADB9853E70BA923DBABA063D55808B3E62D7C3BE059DFEBCF4C63FBD70A9AC3C3A77DE3C23C6113E778762BDD6E4383D5750B63E0228E8BD857F8FBEE305B03D53AA12BEA73A7CBB703AD8BDD307D7BD5F25943E3999B13DE0D11A3EC14A2ABE8F8334BE1FFDB43C873084BED005823E14E021BE2BB9E0BD6469ABBEF71B5EBE3A52AEBEA3E6A4BEB4A89CBE1F22A73D3B0F47BD8556AD3D0F75A43C3BF89DBE14BC9E3E730F873B281EFE3DD3E232BD53570EBE0BB3423EC9DD143E073B4DBE8A5E9FBD38545BBE09B0CC3ECFE28DBE76F1A93EE518A5BE033C1B3E93100DBEBA5372BD1B9390BD082D5EBDE4EF8FBD2BA9E43ED6EC013D13D0EB3C7B3F593EF7BFBEBE1F6DCC3D7FFAAA3D5596C2BD099B223E3C458EBE98421A3E4B3B653ECD98B43DF7F78B3E8F3F21BEE76C0D3E2BC5C43CC48B023E42DCEA3B08768B3DAD8FD9BE3BC2AC3D72C4333DFE4291BDEB7889BEE7D31D3EC016DCBE98F8F1BD0F72D3BAC5D16FBE49DF413E9FAF9D3E4D778D3C82BC043DDFE114BE87EAB8BC5CD321BD59D48D3DE55A6CBE383F853E0A8AECBDAB3833BDF6583C3EEB9A753E9F9D6D3D150174BD529A7D3E1BE882BDFB78873D13BC433EF9ECC83DBE16143EDB3488BBED2119BEC13F823EAC38083D15925BBDBB8582BE239F063CA287023EF8DD4DBE80DFD93E2B62C43E8352473E657A7E3E4AA5EF3D41FD823E9D2C7F3D10DF753D0B5200BE2BD0B3BD8D0A59BE52729EBEA2C4E3BD62103F3D92BDB3BDC2BB42BDF355033EEDFFA0BD0F2A293D2FFCD8BEFA340C3E932FEC3D74240CBEDDAE73BDAD0C123EB818E0BC23D13DBE74CA00BDD772833D0BD2E6BD778DEFBB5B3C0F3E0A96003E292FC0BD25B85EBE976D99BDC7CE86BD672C55BEE84F41BEEA4E01BEA8B782BDAA1A7C3ECD0F4EBE023E1DBD834692BDC6C48BBEA39969BE5B7C24BE7A78533E63F91B3F8E8F2EBEF6D63A3E410E35BE551D0F3C4C6AC03C1CC133BEEC19A2BEDCCD48BA7796863E75C5B4BD9D9425BEA5B5363D6FD2313E8150383D716521BDF4923B3E6274D63D827EEABCBA247A3E3948A4BD1B6D7D3E69BFAB3DC5D0CF3E1AE311BD2387A13EA1B8113FE91D1DBEF213C8BEFBBE80BDDA461DBEFC6F83BDBB6B3F3EEA39713EF27DD7BD291F803E1D597BBEA807133C4BAA65BEBBB1623A9F4000BE33A28D3DAC442E3D3F4BAFBDC98B893EA82C533E58A2043EFB52063ECF20033ACAF7A73EADE03C3EAE8DC5BC36838A3D0F41213E196F123E4E898EBDF727123E619482BE7B786E3E04C1A53EBD47E73C60BC7FBEC7ECA9BDB5E9EDBD1975863DF3B1CDBD9594833BB79E02BF777233BEE71F683E7AE3A3BDD8ADDA3E8D66DFBE8AB06A3E9F70603EEABDCABD4BCDD73EDE49C33EA0A4D5BE14C349BD",
      torch_tensor_8_32_torch.float32_1: "0x04000000AB7F87BEBDE666BCA7A0A93D4091203E3B4D983C0FA4B03B082E31BEE5FB66BEB4449EBC18ABF0BDBDA76C3E2BA1B3BC8C548CBE6409973EEBD0E23EEB0502BECFCFE5BDDF8E2D3E5E201F3E4336383EDB176F3EF08B13BE0C4D063D43DF433E9A80713EFBAFE43DBB4806BD6B60A6BE2290853ECAA1CF3E9A5E97BD251400BDD8B8ECBD41C2A43D1AF136BE379546BEA026CEBDC268F83D47096DBEDFE2373EA382A4BEA2EB3ABE73ED01BE43DD20BDC24AF43C9920B9BE1586E83DA1D3943D159B0EBE20366E3E923050BEB787853E67FA9ABEE6DDACBDFB7C203DB4FA01BFCF48DCBED88BAEBDB7D8E7BD33CC27BE90B58CBEF1EB8C3E134E17BE9FE6CEBC9B9AA0BD97B100BF051DD7BDB5BFE83D191E12BF6B6562BE8FDF503DEE121F3DF2AC803EB848F43D4A51E23D8D38D3BDC33DC6BEC712FF3DB747DE3EC8B59EBE492521BE37CA663EA2FCED3EF959873E7839E93D5320193EA207E43E958DF5BDB3E9C2BDDF94FB3D5809ECBDB534F33D449B39BE2384D53EE9809FBC8DCD293EDEEE06BD615F8DBD8BF4CCBCFFDBDFBDD1FC9E3DFDAC353E84C63B3EA4E098BE4225F83D29AC0D3E53D6A0BCE3F2D5BD3FEAD03D472B8D3D2FBEA0BD20BB173E43F2F2BC3FCB143BECC3033EB7D2BABC45A65F3E993736BE919FA13E1711183E80149A3E6B5DA6BD2755E9BDC38BB83D9921483E93FC8A3E2B00F9BD6FD67EBE47FA56BD7AAC3BBEB6D19F3E25D32D3E7159063EB330413E68B574BEAE89BA3CBDF625BE77A6DABDB3CB053C2DA0593DC35F1C3EEE95A63E2361633D2D0D55BED837943EF39031BECD28763EECBE0B3ED398D73BF44E0CBE43E0F7BE7BA8633D39E2293E554DA03E99B948BE17852CBE9EC12C3E9C6344BE1CC5A73DA84603BEA8F3303EC33C7A3DC3FF26BD731C093E79EE333DCBA669BE564C3EBEFD39203E203302BE18A1ECBDB803FD3EEEDF8ABC46029DBE398A1B3E4F5F9C3D10C3A03CE393E43D4996A7BD4BE325BD355A9B3CA424A83EDB12043E8B73C0BE514DB7BD03BB553D926C753EE3A05F3CFC650A3C2BD595BD8EBBB43D3A65663EDDAFC9BDC21C743E0FE6BCBD0D53CBBC7CCA21BD8F018F3E27E3B0BD5006AEBD381415BE621527BD29BE12BD838F5F3E4F3CC9BCB7F2173DD8B1DC3CB23C233E029D713D57F3023E979EA2BEAF0C8BBD93D30B3E48B1D63D6E51A6BE73E3443D0848393DD3874D3C5B7D01BDE09A63BEC24DA8BE110CAF3E3D24ACBDFE4980BDCB5304BEB55D75BEC836F83C57782E3D3B256D3E5B8B81BE3F86B3BDC3440ABCADF3013ED0AB793E950C5ABECE5D34BD47CED93D94B1CA3DC3409ABE2C1326BE8E6122BD092DBB3CBBCAEABD118F813E60D275BEDAF4923E7D92523DC2D54C3EA332823BC79BB6BE855FF7BDA2DDAABED426C03D8BF88FBE3685A6BDBF04C6BC7366753D",
      torch_tensor_8_32_torch.float32: "0x04000000ADCDF83BA954823DC4CD243EA3FB163E1B820CBE2067DEBDFB9D00BE532BD1BD32F13C3E2FD60D3E639D393EC7FCD83C9795A1BD0709963D286DF1BD27C2663E2DBB893EE702A6BE2E379FBD2F55FA3D139E07BD651724BEE4CEC3BC37C264BE7BE7A13DED50673E82307CBE1F39D2BE2BCFE7BE733F38BEB373CA3EB74D0FBDBA53213E5BE755BE4FB6B23DBB4A2D3E45DB87BE87E491BCBD5223BD6BAA373E930742BE0BA73F3E0129B63E8351F3BD9A472F3ECBA000BD828BD3BD72091ABD02D03EBEB0F3523E741DAC3E268713BE53CD61BEEF6FE23CDA70263E0D1C633D9402483EF81295BD7F0CF03D24E224BE85CDABBED58116BF5DF4FB3DA3CD04BE3AC00F3E18B0E6BD08CA5FBD3089E63CEF61E63EECAFA23EAF9D50BE3275E7BEB08C76BE203DD2BD6A624A3DFCFD80BEC3335DBC7820B33ED2C8633E4BDE333EEA53F03D647F483EB599683E97215C3E2318BDBCAB0C193FF151063E0FD47C3D4D97BD3C4516B13E67BA703E4A06D5BD1F1A1ABEA1871C3ECB2488BD87F6C73AF45A29BE0F3D06BE6791553E03F9F33D2515B0BDA3A4B23DFDAA413D33F13F3E879655BE0155B2BD23C79C3EFD99AE3D01C04A3E297B97BEF1622EBEE03208BB86A7033D32984EBD9F5E1EBDE5E731BEE3F5063E42CE9F3D17912E3D3D80FE3DDFB340BE82C519BEA20EF8BD17938C3D3BAF403EA29C3ABD0A2BA83EB90F80BD3568053E2EF0C1BDDDCD93BD0F0E073DBF690D3DA34D5ABE4ED0C93D0F9609BD603C2DBE47D4C1BEA33949BEE256F93BB3CD083FDD81F63B3AFB973E1D2CD93DC35E3EBEAD35DC3C3BD1B7BE7643113E1036693D4708323E956C503EB98538BECBB5063EC54E753E0675A33D439D56BDED60033D5CA602BF77B8883E2D3C5ABE6B22723E9A93773E5E42BF3BEBA9953E86E7263E43194C3E9727DC3E8273753E2455953E6784AB3BC7E16EBE7331193D6E5FC2BDC5A5333E5025733D888102BE73A8E73D8796DD3C912FACBEA209CD3B5E2B3EBE9397333EF32B613E60CF68BE61170CBE8AC7C83DCAB289BE3F6B09BE178665BEEE243C3DB012A7BD8BFF95BE37AEA8BDCAD1B7BE20C15EBEFF0880BD5F8D89BDC96F0C3D7D2D18BD08670E3E7BD6A53D9B5091BC7DA9703DE00D4EBD9BB483BE8222A1BD23CB013E6FB92FBB469E27BEDA812EBDAB5DD8BD08E45B3EABC9FBBCD7F5FE3E83A09DBE959CBABE5EA0B4BD6B0C1DBDEA2C953DFF649A3DF08F70BEDAA1693E286E06BE6267A9BC7F09EBBE659877BD5F7C383D7ADCCC3E8F68A5BC250E943C989BDA3C7BCB17BE1886703E067388BB18962D3E83058EBEE79E8DBDB7098B3EAA20743DE7A3C43DE1400BBD457336BDB5DC133E3B76B2BDF73E4D3D218AB7BE9AE268BDEFEEB13EB168ADBE6561CCBD0B53D73DF5790D3DC72CC0BC6B9020BE0F47333ECF1615BE",
      torch_tensor_32_torch.float32_1: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_32_32_torch.float32_1: "0x040000006AAB51BE9FDAA6BD0EBCAA3D551A87BEDBB634BDC3978DBC583767BDF45043BC2A4B103DBD3DFF3DA7615DBEEE823CBE13D21BBEF3794C3EC530563E6042CDBEE0DFA4BE3FFB953EF7558ABE86B7AE3D3720AA3D4DC56EBE5D3AFA3D2957B2BE742F13BECF8BFFBBC3D8CE3DB32062BE1FE6003D50BCF33DCBCA7E3EEF8DACBADB8DE3BC2E231E3EE681903E669C9C3E4A4AF33D147433BE5F180C3E7FC80FBEA3C379BD8A20DB3C188CA23EFBD2803D63ABC9BED31085BE3256AB3E8FDF0ABD7A8DD3BE7ECABCBDCF4FCBBCB267C63D203F96BD439D59BEAA5503BE55CC4F3EC83D653EF341D83D1F50E93D87129CBCAE824C3E750EDE3E7723743EB368ACBDEE7F183D874617BEFDE0E63D9392243EF7C1A43E77D74C3E2D1CFA3D9FF0ACBE0A83013E36C4183FB5BF55BEC1F226BD99E12F3E22D8CB3EE9780C3E3283C03D356C563EC204BD3E3DBAE33C1D00CF3DEF0D1FBD1E4A013ECF7C7DBEA72F6B3ED8076D3D3C3D97BAF1748EBEE079283B7F59613E2ABB49BDA51755BDCA973A3E6F0002BE97C6FF3C1239773E6DDFA1BCA6D00CBED78E5DBEC9B0ACBD84133CBE8AD0B53DD7A75E3DB66B253EDA72193E2FA104BFD9EA3FBEC385F73D4B84B43E68DF1D3E81DBC8BC9C36B73DA0B8853D8771FEBD57F6273E8BA80C3EA2BD183E6889EF3DEB62EE3D6731013F345A99BCEC01353E33AE4D3E07D1443E81B6303E16B1AF3D8599F6BDD257DABC07BAA5BD78EAA63E4925C33C9DE96A3DB5C8B13EEFDB3EBE00CEE7BD85A8D7BD9672223E34AD8E3E9F79813D53FE5B3E95EAC8BE8F6972BE892ACB3CA2F75DBDBF5FE5BD8095B23E4F6D1C3EF34801BE3ABE6ABC5FE91B3C0740AEBD3FA7B5BD8E7A463E8B6755BA7BA452BEB80971BE99BF49BE824F433EBA4DB93D8F3E77BE83EAAD3D7B844ABBC06772BE5C06B73C455CE33EE70BA83EC3AB423E4B63E63D36FF26BE0FB63B3E0AE0503DC84BF1BDAC853C3EA3EBBE3DBB91ABBEB7DF3C3E52F467BE6F3CDA3DCDC021BEB51149BEC420BB3E0536023F4DB592BD95D56EBE35D784BD4F94AD3EB713D3BD61D01E3E365E343ECBC99A3D8B04253EAF8B6F3EB71E353E0D7D0ABD4A6FE83EA78EC23D5BE5C93D220068BE47C138BE1DBF94BE578912BE2A8AD53DD75BE7BD2E0A83BE82F9243E92D7FA3C8D900FBEFC170EBDC2FE4ABDC8C603BD6A07CB3CD2F288BE4DE3F6BD035CA7BE9B2DCD3B738BA2BE7B4A043E7080A8BEB31C29BE70057EBDA709263EFD46793E85A75239535863BEBF8A81BED21FA5BEDCF82ABE3250CD3D5F08B0BC0AC4C7BD20F661BDC74B5ABC74F0B8BE47D4ABBD7D8C223E0FD1E23DF0288B3EBFC98ABD1D6DA53D606F92BE1A099EBDA90333BC72D33B3E5DD013BEEB1EB1BCAB9619BEA264E13DB249FBBE10025A3CC0D5793E9273263ED67D3A3D67DD5A3EA34013BED1628C3CB3C9273D008CF03D3B2495BDA601AD3D530F12BD85764EBE3D1C86BE435425BC0F70D13E6BE80FBF1258743EBB63A83D8D681BBCD6E7843E1B23F9BD3F7E0B3E13AB003D284188BCBB47C23C2165BB3E3A91053E63CA0F3DECB698BE3212603D64AFBD3E731CDC3DA2658F3E33DBC3BD9CBC073E9F8303BDDBC466BB58385DBE161DB33DE82F513E488CDCBD53E4EF3D12A398BDAAC8563D007BFDBDA4FFBEBEBED3213EFFAF1CBDC7E10C3D4B7668BE44BA1B3EE3A8C43A8207883D3AA8A2BD12ECF3BD7786DBBE77AC503EF735A8BC71F91CBDD3A2963ECCE40FBEDF396BBD5AF8F5BE9354B13DD7340FBC38DB5C3CC79DB9BEC2A1D73C9BFC57BEAD9C19BE11B9B9BE53665EBDD894F9BD6BA178BECDD5E23D1F6479BEC2DD733C2B9D51BE0A667ABE4F60AD3E2AF911BF8618AFBD3B86123ECA80B4BC40B2AF3DED29AD3D97A7913EDCC9963B059860BDA7AB91BD7FA03BBE37B81CBC2A9D94BD322E5D3E17982C3C05689B3A3665C5BEB188123E1B28BDBD9CE349BE8B22BBBDA7A2303F4F64A0BDF5060DBDCD85B0BD2BD9B8BC6F8E9FBD1BC140BE58D3613E7361F53DDEEA99BE36B1BFBC6F9E1C3D1D5777BD6381B53DD30E4CBDBBA808BE700F8CBE9A77CDBEEB40643E5C67393EF507F1BD410B863DF242453E3381C5BD23A250BE44070EBEA8EF18BE5B72C93E48358B3EEE3A353E8317B63E6B6A8E3E9420203E1AB8853EE07320BE02BBADBD8BF40FBED5F9C83E7ACA2F3E312C42BE06B623BD5BF3B93CC55AD7BE656EA7BE77F953BEBD5142BE470A31BDAB27383ECA06FC3D21C0BA3DE2D1A9BD8374C73DBB8D193D7301113E44439F3E8D40903D45D06F3E634E213E1744313B88A051BE53D692BEB2C2D9BDA5CCAABDC326133DFAF8563E43DD2CBD5703A23D82C3B6BECC879FBCEF74463D9FA7B4BDBCD5A9BD538A4F3E8FA608BEB7558D3D5D3BC1BE4A6DA7BD723D533DD9520A3D8716D1BDB332D13EFB16CB3D1DC96DBDED109F3C2FF192BE5FBBC23B4552073DCD8467BD7372803E46822FBE1796B7BD3B8E4EBEAFE3D03D2FEED53DC2F4CE3EA09E283D3626A6BEE4CC16BEC8B8503D90C9663E3779853EA734B1BD35920FBD9F8F99BEABCA693E48EC823EEB19123EBDE61ABFBF666ABCD768C23D2255B0BE848A313E3F75983E750848BD6DDC983E80BDF83DB2D5E03C2F83E43DA6FCC6BDE5BF9FBEB284D63C2F1154BDB0A1673E1C3126BECE64253DF2BFF93D88C0363EF70B1CBDAADD1CBE32C4513CF3EB89BD9FF0493EE731A53EC777013EE3DCABBE0802323E9F02EC3D69BCA8BD2E62043E8E561E3DDA0AA73D155D783E65906BBE4B40B7BB2FAD4C3E4B76243C8F7834BEC03128BE9C91263D7733E3BEBDC688BE88F7843D8AD4C7BC6E02BDBBD5D241BD52C4783DDE8A13BDD12D09BE68F3B9BDEE88953D8073D23D81A3AE3EB0A164BE5095F9BDBF3175BE0780813EDB075F3E0A4B52BE3EF18BBEDFD4103D635ED4BE32877CBBE2C3AEBCA266E43DAB1C5DBEAE1F93BE693E9C3DE3B7243E2A1ED2BEE16B843DA8636E3DEF3A073D982164BECE73A23DA031FF3BF849D53EE944C63D5B8EBBBA73F834BE645EB9BB82813EBD2F2831BD18D491BEE7092EBE50C45A3E87D21D3FFFB5ED3D8DE369BEA3C8383D77579A3D4BC6343E05D5D2BD482E1CBE9F5A85BD63ED91BD770B90BD046D1DBD2F50BBBD2D74563DDF35333E5ED402BE22E342BEA58C2BBED0F8D63C45D9403DCF0D18BE5CAA283EE5E3EA3C37092A3D62D3FC3BBFFAF9BD189D13BE29D98B3EA64145BE3F43F7BCCF7A873D7CF198BDCDD2F8BE3B50A33CAE599B3E2D4A5DBEDB8F42BC7FE9083E417239BE97B322BD942FA53ECAC573BBA2F55C3D20BEFB3D21563B3DD0C263BED348BC3D3810BA3BDB547BBD715CA9BEA4932D3E4F2B683ECA0984B91F309DBE33EED2BD380882BE76F1303CEC32C53D4886D63DF4B2283EBBA182BEF3F127BE90045A3EC96F84BD6711EEBA3C508FBD975AA5BEEF8012BDEAA050BE2BBB67BEC93F093E1346E0BEFDF1533B29E0C73E5D918F3D5609B3BD4A44633D9BDC5C3C6A8D63BE81704A3DC7EA303E138A29BEBB2C52BEBBA0713D33D3ABBEA329103D9E0BC43D84F09C3C6F045FBE23C0F2BDE7677EBDB5BD76BD07B380BE2F70C73E3F5B12BD4739923DEB17423DC5B830BD16A227BD34FA063E206E55BDB7CFC7BB4946C73D75CA513EAE930C3E3F5F963E2BCC9C3CC3D909BE8F1E6A3DB7A1DBBDE3541EBE727405BD351F5F3EB766E83D3F82AD3E305CE43E9B44633E2B02D8BD04CA343EBD116B3D0846ACBDBFEB34BD857CA1BE8B087B3DD93C83BEDA44EABBF30970BDDFFC89BD0AF73ABE42576CBDB3EAB5BD162246BCD3BDC4BDC5B9AD3EFAD2A3BE0F76C53D9ED3853EF00C2EBEC3BD6FBED32046BE3B88053E97801D3E6D3F25BE5DC14D3D0406053CE7FFEDBD9F54043E92038CBE294287BE20F5FBBC1019FC3DADEFA83E6B498B3C2640A6BE025EB63E06B998BDF9F03FBEADEFDFBD5F265BBE8D86913DC89A853E2DE79D3E76483F3E58D9E73C4F5AC93D9788BB3CF4E53BBEE40503BE6A01483D5882F4BD383E4EBA61B7403E244F923E63B3323DA00BE63D1303583E56FF38BED2EC2BBEFEF60DBE221E4EBD3E0541BEBA538D3E4787F43C4309F8BDAC1C95BD1DEECEBE9D28B7BD473A493E3FEC8D3EABAB8EBE199B26BDCE42A8BED64C353D86B38FBEE74C813E802D943D8A6E75BDBBD5143E7A83723E568739BD719AC1BD3D8FF8BC8BC9BF3EC2CE57BEAB1693BE4BC2C4BD3F0A47BD5F2F7BBE3B928A3E7B3E5FBE13D1D3BE78A5A6BD1A3B743D2BD07CBD6738833E9243693DABFEF93C980980B9085562BD70074A3D9D4AFBBCB67D44BD6594CEBD0CDE09BFFC78AA3EB788DBBE98E3D8BE5AFCBCBE12FE62BA6E7BA1BE39E7083EABBCE83C7F76D93E4327343E436DBFBD6F2B4F3EE87956BD47A2DEBD50E75EBE7385A33D498A2B3EEF26D53D85C27BBDF442823E9993A33C57517B3E379AC1BB1E8A163E33C494BAAD37053EA012B5BEB80FE43DBE4F023DAF758B3CCF9E043E5865793D230BF53DB30EA5BD6904433E843D80BD23CCD9BDB84AB23C3FD5903D19BA393D643C963D231F3BBE1A9F65BE53E519BE406D88BDC3D0213EADC054BEDB4B433E296F12BD775C823EB362DA3D23911DBE9F7D773EDB5AD6BEE3C3553D86A9953E54711B3E28EC943D6D9040BE0BAED5BEC70CCE3D8A8D8FBDAA7289BD681E69BDA55A87BE9B51E5396FEFA0BDA3B6683D1B53A23C1D0DF93D0336B0BE5763C9BE4F32833E5FDDBB3EC8F42BBE726A00BFB80754BE3F7B353D5839D93DB73DB9BD07E0223DCFF606BDFEC3A23EC0D68EBCA5C979BE3D2077BEA364843EDFB069BCD55FBBBC0E86A0BD3B0363BE27A95ABEE79F02BD1FDB683DDFC2423E485D24BC9B789BBE88534D3ECA153F3E51650E3F6325D63DA79F40BD2BAEB43DE744AA3DB26853BD963BAFBE61F6A53E0A70BA3DA46F833D983641BE50A1573EC68BA3BEBFEBB53EF9C404BFAB40AEBEE1A589BC2FBB6339EA6645BE95CF8B3E267BC6BEE3DB3DBE628591BEECED8A3EF32E213DAA78A0BD049DB3BEF018383E9BA24D3E37C38A3ECB9B5DBEDA78E3BC4151003EFFE4FDBDC23D81BEFFEA173D17A2BD3E7037BDBDC4A9A43D1FD6CB3EB33B133EB709D23B8DEA6FBDEAFAE03DFB4695BE30E200BF7F34DD3E144A18BE733694BC5D6A70BE168EAA3DD9C7103EB8A494BE2DB6A03E73E5B1BD95AFFCBD4D9182BD2F1589BE5D4D11BEB8A574BC6D4A913D4AA211BD697A9FBC3F96D03D20106DBE50F3CDBD6FBC84BE6700173DDBA057BE582E95BE18D800BEBB3CE03EE2D6D43D7F0C4E3EED8E50BEF45D9FBDE75F31BE7840F0BD188403BE5A8CDC3E0529983E404A5CBE23E2DBBD3AD41ABEFA6DED3DF77B8E3ECB64A03DB6112C3F68E78E3DB506503EAF05883EAFD115BE689E11BF03E334BECAE6D03D5F01873E6B60413EDB35A3BD11C5843ED3CF8B3EC1C6423EBA36F73DC02F77BEE0D35F3C7BE0943E879AA53D3CE585BE63E22CBC17061E3E774326BE9F1F933B62520D3EDE9C8B3DA483BFBDC30E36BEFD7CD1BD2383503E3BE20E3EAA278C3E4BBD3F3E10756E3E976E1FBE671930BEE95C383ECBB893BD9F7C8A3D977C3BBD0882633E509B4F3D0336EABDBF5B74BE5AB574BD6E60883D2479C4BD0E3C8A3E1D75D1BD6094053D454C993D0AA384BDE523FB3D0AB3EEBC7B5A75BEAF5FBB3E4581A2BE9BD22ABEACCD383EAA4838BDA143C93DF6E1973E285A5C3ED707783D2BA0A33E221B99BD",
      torch_tensor_16_32_torch.float32_1: "0x040000003C7E43BF6A2FD83E400B093B97618BBD384BF33D656C15BE592E203D4DD3ECBE0F5B94BDE275653D65F7643E13A5E13DC523A53D82CBEE3D9E2BA13D5D52F63E1B15D2BD6D8A6BBEEE8D19BDDB708F3E953F69BE1A5C5DBE7A84B7BE0A6D60BEB8A7953C6D0965BCFBC3E2BD2F97083E23DC22BE8A1966BD657EE13C958E7B3E008990BC1C6843BE42E054BC68494DBE306984BD00976D3E5FB97FBE49AE133E7E1D1B3E2055643EBAC8ED3D9BE76E3E2BD1683D919C26BEC5EAE7BCABC16BBD153910BE5BBBB73D22B6713D0C49A8BE9E729A3DBD06CB3E0446443E542D9DBECA42153E1B63103DC315413E5830C9BD7F68BB3D92F726BE104BDEBDC6AC923EFF828EBE025F81BEB4569F3DADAD7ABBFA64353DDD039EBD988861BE3212F4BD051B96BEF6F5103E17C853BEB990B2BCF513873D07E784BD19C141BD7656CABE62EC503ECF4031BEFE354A3DF81787BE353A5E3E28DB08BDFA3FD23EA7D19F3EA5D3193E13828BBD1D641BBE778BA63EAAE349BEBC6EBD3E9960B23DE59173BB403575BE25CED23E9391B0BE4FC401BD4FAD94BEA394E03E5C16893B4546693EE2B191BE73981B3E4818E8BD2AE893BD5334B73CC321853E9BF40EBE2AA70A3E59C28BBEAD0A773E0B1786BD3F89CF3DE561E4BDC823353E6B75213EC2B0233E2D0CD7BDD007F7BC8F1A703E82E9393DD21E05BEDFA274BD9BC4063C118083BDD0D8703ED88D46BE479B2A3E2BE5F03D686564BD04C3063ED228E5BDA85D5FBDD900A43EFAFA5DBE4E16A1BE839146BDD0A9BEBC6256F5BE6FE09FBE8F78E1BD62F9D93DC7BACD3D689E103F637A0CBCE64D3FBC978ED83D2F933ABD1FE445BEF00DDD3D678A2CBD2046103E76458BBED7AA813D24840D3E8A707EBE5771393E9024723DA70D4CBEABFC33BED03B5B3E794ACCBC696CC83DE6FE043EF121283E647B223E7D72B4BDB1C436BC050FF2BEDFC72ABD9FE418BE18A22F3EE0DDC0BDE0BC203D722EE93DD7DBA2BDA80BDBBD611EB53C7ECCA23E02F1583EEBA6FCBDC3F424BE638A50BE7A0696BE33552EBEE0AA42BE6ADB59BDE5C3ABBEC8214BBCCF53CB3D0A1DD13DF565F3BD37A5A33E16EB81BDF2C72ABE2D17DCBD3DD6723EFDF5803D3A92543E49E190BDA767B43E873433BEA2C33BBEEBCB973E382A3B3EFABD843ECAC0E7BD973D0D3E9146B83E27119CBE1523583E180B9CBEFA39D83C3BEA20BD0345AD3DC4A50ABF08BCC1BD327257BE2BA67D3E43883B3DCC5ACC3D4495AE3CB733C13EBBCD193E875CB0BE1002AABC84CFB93DEB09793C3A6D5DBE0E80AFBD7086EC3DFF85AEBD8472843E15BF0ABE239D993E55FE643EEF44813CB7982DBEA38317BED78B67BCB35F3D3EA9E6853D220C39BE6707F33ED543733D3E19C83D8B2FA23DA48EAFBE0329E9BDF3871D3E0D8AF33D6D17D73DFFE6813D290897BEFEBA27BED0863ABEC996A5BD035AAA3DAC8B893D2BC080BE8B46A63EF3FC9EBDEA1512BE31B7B83EA3F750BED0120B3E4DC22BBE9B3A0C3DB6BF36BE7813F3BDF76C0DBEE75C393EFD7E58BD258B363E9AD8FA3D6B6D983EB734A33E0739BC3DD795173F36A0A4BE520B953D23E65BBD7B3DE8BEB8C588BBF1F99EBE378C3CBEC7168E3EF9C4C2BDC7F0193F28A1D33D862A23BE478E613DB03BD6BB5700E0BC114BB6BEBFE6B03CA8FA053D522B58BE6F2B94BB37DB90BE001AAF3E6C6995BE56D68F3E92670DBD6F7A8D3BAAC868BE8B4C893E679A333D0F43813B7538703E7311F43D18E7073ED7955A3DD90B0BBD2567D8BB7E9700BEF1E343BEFB58A6BED5486CBEE1A0A63DE0E20ABECA8CA83EE3DF93BEBF809D3D1297D9BD33F3AABEC399C0BDBBCB84BE83D4293D885CE2BDFA76333E8E8089BE51049DBD20A7A93DC6879C3E5307A7BC2DA75E3CDAB4073EDC4E3EBC67DAF93D1FD7D8BC7D9351BDBF574CBC4D037E3DFC8A9E3D4B8BC83EFCF2043E73C8903CB3D1423EFDB8543EEF11B83D3FC2BEBCD3074DBE0D3CE4BD51CE05BE6A05003E4F188FBDB8063A3E866F263ED224F93CF7FE9B3DBD66FA3E1F1377BE5EED89BEF15B903D779E06BDA3ECD63DA72F6B3DA78DAD3DE6DC323E1707FC3DEFF3883DBACC593E44773E3DF51F06BE25B6EBBE23CECA3C1694A7BCAA17953EBDC33DBED502FA3E3F0374BDE3A3993E737A52BE171FDB3DB88ACA3D0B426D3E88F7CDBD2011E2BE057A27BE50C7AEBD51EC40B92ABF5A3D7061BFBE8E3B303E7A8B5DBEA3A8A73CFFFAFE3D2BA700BEB0EBB8BD6EE98BBD8373403EC20C543E7E6D363DB391933E9CD340BEF719CFBD1F2ECFBD30EBF23C9DC34FBE725FBA3C7B7E013EF1E6C0BE05D8BCBEEC2F943D934E22BE96DC91BE650181BEC80BE93DEFFEFBBD115A9C3E3C520ABE6DC05D3EE9C8C8BDF05E1E3ECEFA97BE1A82063E7C7D9EBE0B92F9BD0F4D023E815A193D7F0C9BBE7B3EBE3B3CFD043E677960BEC528D4BD3338B73D59C7B13DF01BCC3E2096CABDA56658BE42CA003D46A382BEDB25C33B97D7AD3EE2FFD1BD27B01BBE18D1D23D9DCE1BBE0FBA833E56453ABCFF6E74BEB53EEE3DB70F26BECA01CABE7B8229BDE1883BBD5FAF97BDA56AB23D4E67B6BD1426843EAF0F93BBD891723EA484353E9801F93DC150223E9BF256BD8B34143DD3B2E83B32F4F73C28EDD2BDDBFB0C3EC3D1A63D37A0DABB3327B1BD8446893E6883C93E82C87C3C066A033D8B9BD0BC4F70873D9823EC3E870054BE37B5A8BDC256F7B800DA6BBE7328B03D37D4B43E8C592FBE0D903D3E0771AF3EE56BD0BEF73F793D6AEA39BE866D8E3E9A94D4BD82CC393ED83E0F3DF08EAABD4BF03EBEE3713FBE838FE33E794385BE7C703FBDE7F7493E7964433B1734B03EFF9C5C3D6282563E",
      torch_tensor_16_32_torch.float32: "0x04000000D55E1C3BD352403DB9A52CBD93689BBDF8ABAFBE0FAD603DEB84833EA2094DBEB53C63BEEAE28A3D231085BEF850D9BBACE50DBE4013B33D195838BD3E8D023ED0AB02BEBB0C23BEFBC136BEFB23FD3E681374BE0BBD6ABE17AE3BBEC2ED1F3DE3424ABDB839D0BD7858583DF08DF23EEB26A5BE8BBA693D130309BF88C66CBEFBF9CCBC3C50903DE392693E9CA99ABD9755E83ECEAE2B3DF3A7063E23725FBEFB6ECBBEE9858CBE28DEB13DDDC114BEDF66873E936E5FBDC982893D27680BBE3F2E173E55C2423E7C42983E9B9DC5BE230919BECAEDA5BDD2E252BEEA55EEBEF272603E03F77CBD2F41FDBD445C82BB24E284BEAD3C853E17D8113FABBD87BE631046BDFCE4C5BCB8356EBE06F42DBEF513E2BD503ED9BD1E8B13BE08DA603E936F1D3EBDE88F3EEDF3593E297A9FBE9BA46ABC2DB4DA3DB74517BEF5A2603E02DC1EBD4770B13E9DB4F2BEF4E313BE3485ACBE3854C63E722B76BEEB28533EE11B403CAD4C363D70B4D23D628D363E6D6F013D55EF58BD56AAC83EDE830E3E2748023E4F3F74BE83A0AD3C83CE783E7D5DCD3DF799B0BCDB1A00BF4D1BFA3D557CF63EDB704A3DE3F3FABD66B146BB5B19573E8427973E704AD93D720C993DF3FC5FBE8674CC3E6263F5BE7B128E3E1F9F463DEF631CBE65B7D83E71843FBE6967C6BCC7DAC8BD8BAFF93D895F92BE02784F3E883CE7BB11E81ABCB5153EBAAB00933DD321A03D571C1A3E4F03953EB308A63E79D9A0BD40528F3E01E1CA3E28E1CEBDEAEB85BECB5F033D4EF93C3E38C46FBE11D842BE4A15673EB90742BEC38A70BE306B583D5710C93D0F14A03D61CE06BE072D0E3CE1AF3BBE876190BDFD2B9C3D5D000FBD6F6C0CBEB2C3A93CDAF6F2BD33B8603E7750FD3DBFD14C3E3F84BFBD7BA533BDDFEDA93CDE8D3BBCBA450F3E06CD173D767D8EBED8A276BD9821F23DAB180DBEAD0B20BBCFB62FBEABDE163EEF4133BD6BFABB3D80C708BEE044EEBDF789F7BEB30D01BE4013A4BED30BD73E1A6A523DC2FAD33E0AE316BE3261743DEAA24FBE8A7608BCC1CD363EB710213E17F07CBE98376D3D28F0A6BE03F7183E2A2A793E5C451BBEE1B208BEBA2BFA3CAB8459BD7B6B01BE071C96BEE5BFBABD5AF51D3D444D073E99351EBDF7712E3E534C0FBD47553A3DEB7C2BBE52E424BDF32C4B3DAB3D45BE520F8E3ED34C76BE8D63CD3E42A0C9BDA87AD13E29270B3E60696ABD2FF2D0BDB26B873EBD3FCD3E959313BE6238653E9389733C58ED0C3FE77C593E281D2DBE9C021ABDE5539B3E2D11793E48E7883B13C75BBEF70817BECD524D3E23D35DBEF910213E8367C7BEC2D6BBBEC509B7BD056A713E1B3099BED73ED03C299AB83E7C13A2BE19CD80BD6956BB3DF58103BEC7C89FBD46FCA03E43BA46BE6D52E5BD9B7CA43D8F11713DC393B63D044E39BEF92F1ABD3FEA5A3E2898183DD294013E095C88BDC4A49C3DA4A5A6BE5FBFFC3C4D7CBABD008A6EBEC23F913DF86E55BE6AF9163E42A2F03DF221893DCDE3A63DAA7BC9BD19C7393EE3C9CB3CBF69B43DCF739A3D254E753EA281B0BE46B6C43EFBF4113E2DD8B2BE68D4C9BDD01CA33D9FD744BE2313DFBCFBAF9F3E104134BE5873BDBC2516033E9FC152BE45C8753D480D7D3E0B760B3FD34DD53DC337933E183DA03E13657F3ED77AF9BD8F44E13EEB3F983E8306F7BC5355903DBA8BA03DB4C939BE87D7AE3E72FCF0BD6BD5BEBECB23F03D2A0887BCD3073E3E8F68823E68C92CBD6A9FD13D8DEB7E3EB02F0EBEAB3057BE89083A3ED899CC3D9B45AD3DCEF4113B1B5A483D30BF48BE27E808BD9BF823BE43C3083DCAF4BC3D23BD7CBE678151BE52D9F3BDEB9D09BD25A0F6BDE1BF8EBE1D2A353EB20F8ABD779621BE4B52D23DBD1C5DBE198FB33EB67C3C3DD7736DBD826900BE52D3D0BC0D1B6F3D6106303EE380143EA1CEB0BE5F05CD3E130EE63EA5F478BDDAC1453EB491893E1B4C003ECC2BB4BE71DEB0BDABDBC53D1F35BF3E5723ACBC577A6EBECA7C6A3C64198FBDBF3115BE9C1A00BE371444BE69F912BB4FEF0EBDEB195A3C3F82213E651BAE3D0E4845BDB46B8F3A978E2FBD238D9F3E8B92803E45FAD13E2488193EE1DD88BEDC0716BD984970BDC9BBB8BD63606F3EEE03443EA38796BE031FB6BEA742903E4C60C4BD3F6DA43D7F579BBD94D736BE7D0EBEBBCD9AE4BD2C6C88BDDFCC2DBE4731CEBDB3D8A4BD779783BD7CD1173DEBD17FBED8145ABED9AC97BEFB0B453E33DA303CFB82A8BD99BDB03E93CD0BBEADBE803D4B19053E6A67DF3D350CAFBADDD5D73A2D7F203E4B9886BE8AC6EBBD440D0DBEC2A6CD3D6C14B1BE22BF023FECD2A33CF8EC26BE8D4AD7BDBF486A3EC1E21EBE27223ABDD25E09BE8E9FB7BC27CD02BE2B62393DA2F0B9BC7853353E36ADB1BEBF86EBBDCD3E8A3EFD09D23D016E15BD2DFBC3BE7B86823D8B2E9C3D5EA2C9BDF8E9183D0B8E49BEE70167BD45F9D63E10EFBB3D41240B3EC11A95BE9F0B073EB7F5FA3CF305ECBDDD9D61BD108743BE6786A2BD3BDEF93DF7C8363E531423BE6606C8BE28F6E63D77045B3E2F3CCFBBAA79833DEF99973E9E6695BC132F4FBD225940BEAE41AB3D48308EBE82C6433B14B224BEDA0E923D3826833E6EEF4BBC57D818BEDDBD99BEF6A2423BD35B6FBE8EE48D3E6D4FC0BEB8F0DCBDF381B53E32AE513DD7FCBE3D6BDD9FBE6AA3073E0274213EAC100E3EC8006FBE053AE93C7AD692BDCB05D6BE88F960BD6CFE2D3E8DC9673E4568D03D3BD5343E1DE8B5BEB998853E5D34CF3E4AA2F43E17D88CBDF07114BEC087AEBDEF96F73DD79A93BBE1D8933EAA0A3B3D732E38BDC25E8EBE07A66BBE75F4C63C7FF6B93D3A26573EFFD3D6BE61FF22BC38ADF4BC",
      torch_tensor_32_32_torch.float32: "0x04000000BAF5863E391D203A92F2A13ECD125E3E4A9C4ABE5F44903BDB73A63DA762E93D9FF4DA3E5067CB3DA75CCCBDF1A736BE927B8D3DE21B97BECAA271BEE2A97BBD40D311BEC918483EB5D61DBE2A598A3E0B15FDBC5A55A03D414233BE8260B13D97627ABEE852BABEABDCE6BDABE8153D164803BEDADFE0BCB77FC3BD4F23D93C94603B3E20CF533E9FC70B3ED24C67BD9E9DA53EF35A35BCF7742A3ECB00E5BE6F73AC3D630C0BBFCC7EC93C0E55A53D4A4277BE1B1ED53E85722D3EA65F8CBECAC304BF5791053E8AE463BD2B6296BEED31D5BE100CB03DA5899B3C774F9FBEDF84E2BEAA08ED3D8835203D1AD542BE3BCF0BBE7646BCBDA4F318BE3841D9BD3BA5C3BE673C423D4BAF0C3EE01F5DBE2378C3BD64561A3D1BEFEABC2B45203D828FBBBDC58403BA4BAA683EC2BDA63D317FAA3DF5764F3EC2CF3ABE9B7EAC3BE0648EBE6E0FABBD1F33953BE2ADCB3DAFF3FC3DA0B2D1BE77D93A3E3BF24A3E87F1093FBFD1BCBB650C5F3E770C58BD5DF5EA3BADF0813D3180B7BD41AE803EA7D2543EED883D3EC849F13E4BF45D3E364FB5BD5B70953CA308773E822ACEBEB56BD03CEF28453E1D3EA43E0370CC3DE350BBBCC708E6BD9D7BE03DC08F5A3E1AB222BEAA1B8ABEE79C863E274E483E5B0FF6BDED3023BCB313F6BAE5CE54BD552C6DBEDDACC6BD8FC634BE824DD4BCDA6A14BE59F9053E454662BDCF6B69BEA20C4DBEAFAEA63D722675BD206C453ECE42993D3057C2BE4464253D3439243EB37D663D068DAFBCA4B310BD73A6C93E9077AEBD5E89A6BE927F943D444847BBACA3C2BEEFC54D3DD2318ABD1785A73E82C772BE2F4A56BE9FBF0ABE8710093F824F673E4FFB61BE0BCA5D3E2F6F013E6F12A0BD05AADCBC59F486BEEA532C3E6DD0FE3C2F92643EC42C8C3EA74C183CE423A13C7570F83D98D7D03D0301C73EE69CC4BDBF34C3BD5834B8BD6A936DBDCB2FCC3D0889B93C3AA0EF3DD7161D3E9BF991BE1747133EE9A4BA3E87F3443EED26A4BDF55159BE8657163DD09362BE578AA5BEE84F433C70634F3D395842BD8799DBBD21201A3E4C823CBE223F903DEA7C723E0628823D021DA33C3AF6A6BDB38B48BE5FC0C6BDAD253FBE49349CBED1F329BE09D2BBBD8D470B3E5F9E923E4544233E75903E3EDFEBC93D5933AB3DFCD88E3EEAFEFB3D4A50D2BE90CDD43E2034EABE0D48BDBE6AA6083EDE0FB03D39DC85BEDF87323B130E85BEAA9A95BCF73B74BE77E2CBBDCA53933ED08F313D4D31543D83DFDA3D62CBC13DA53D5C3E224B903DEB64A63D5B37203E312FACBDC27082BEB2C7913E18CBD5BD676D0ABEB01774BE1F4DE33D47F261BEC29D82BB1FA20E3DE5E9833E1824D83C329823BE634E57BDEFC82B3EF0EE54BE4F7F443EC9948A3C6F26AD3E451E02BFF3EC8DBE034B983DB84DC03D691E933D5BBCE6BEABF6DEBE0410473EE7631E3C9CD5923E9AA2D0BE33EEB03DF11D89BE8801833ED392543E290D003E09E00A3E7AF0BA3C8D9F063D6042CFBD9AC1873D15CC70BE8AE7AEBDBAE20BBFAD968ABC2A2EF03D920895BDCA274BBEEAFB0CBE2F19A3BE88A1073D1F98AB3D39F140BEABBF94BC2230D83E5CB7BDBCFC152E3EAD1474BD08B1713E235E5B3E3D1D58BDF8CFDCBDD71E463CBCFDB0BDB7B87EBC8DB4E63DC9648C3EC1F9AA3EB03B48BEE4ADBEBDA470A7BEA02395BDB9B949BCF054F9BDD01857BECA98D63D360726BE32778D3E9F03BEBE7A6CD6BE8370D63DD54D5F3E34248DBE8F68233D5583F73EE5F9ED3DC19B9EBED3F518BE1EDA13BED0875A3DFB849EBEE3AE56BED06D4FBE998E1A3C18D3CBBD3C6611BD66C4BD3DA3B32DBE3A0C843EC2A1873EB3FD913CFACB3D3C50FC4FBEAA13343EB80DE93DA709653CCD46A1BD67D09E3DF365FE3E0385C5B917D6DC3EFF86A53D87617DBDD707C03DA2FF503E5EF530BC192721BEED39C1BD38A7C1BDD35477BEAB3FA2BDB1C703BD47515F3E1883813E5AB741BE48D809BE8036ABBDAE010C3D4A834E3EE739DF3D596D90BEC3309EBDD83471BEE3A9543EA21310BEB302A5BEB803843E2734B03E4E42CBBDD3FC863DE928063FF1019EBE43032A3E62E2C93CE7DD7ABE94B4183ECC8682BB93E7023EFB0B00BDA35C0DBEA272193E0A57DABD8A39193EC7A6623ECBE9DF3D8906353ED33D103EDF5AEE3CC2DB84BE0B47663E3350ED3DD7E23A3E235A023CE9C809BE2CC8243DED1CEE3DDFC3433E70770E3DE578583D41C7243E3B9DBABCAA4C48BEDF342CBE6A6AE1BD0321B6BCD1548B3DD2FA9DBE3E6880BCDB3E00BE435A5ABE04889B3E7D791DBD9F7CA6BE8B6515BE7A4583BE82B346BE927C933E3C0E423E9F45DF3DE98C90BDC56F63BEB03CA93E80CD153C550D84BE6F2822BD0E2DC4BE8DF72ABDB022173E98FD9DBD5B691BBE227ACF3CA215423E55CF1D3EC568CBBE74F180BE2AFF3FBD3C6ABABC12DA5BBE2F5B633E95DFC63D72DE453DDB92D2BDA29BD7BDFB3F3ABD380CCEBEC85AC5BEF03038BDE34EFF3E4FB41DBC273054BE383091BC27AC9A3DCE11C0BDF80BBE3D741997BD4CD7273E476A893E888372BE15A8BC3D28D21DBEFB66863BAFBF163E3BCA003E4023C23E28EB963E65DD3E3E7E81953E33E379BE281152BD1B19013C876CF23D25E4FC3D0B639F3CAFFDDC3E45D0143D01A50FBE3F74A4BD3F3781BE1B1A99BE2783563E1CC8913E970DA23E735725BE299F333AABB823BE392C0BBEA59194BD8211BA3EAA0178BD328AFABE29C600BD03C60A3CAF2ACCBD335BBB3D99C5CC3EDF75473E08E8E03EFAB2F5BC91DB32BE94E1353EBB00E63DACF72C3ED1540DBD1834FCBDB5FDFDBD5AF84ABDD36A993D25DF63BE102F9DBD3EEEBCBD83D4993D48BB7CBE6D7FF03DE73985BEBD87C33E9C1F0B3E5FC3D1BC9C8A26BD4AD4323DF3781BBEF5CE81BE4AAAB73D82B2FDBDBFB6C63D8274E53DF5BF9EBEF1488B3E07A14E3C9C1C0A3E0021E13C0F92FF3CB7714D3D6E2EA0BDD3E4843E38E5F9BD5F2319BE96A9153EE744C5BEB0535B3D6B18D03DF7871C3DCD12FD3BBDF3443E8B3174BDD740353E223468BE885BD5392351D3BD9553813E152B67BB5BD5563EA0BFCBBE571998BE575C963D11650A3F0E38353EC368333EE2EC00BE03FF33BD5637293E405B093ED345683E83EA8FBDCF4B4F3E0076C0BD98CFB9BC3CEDB9BD435C2E3ACF1DD0BC8DD622BF8ED720BEE845E7BB71EE96BD0B7DDE3EFDA07E3E30AA71BC3E72B33D6DB88EBE7AC904BE121E143EA715ADBC6BCA12BE5D49F73DCA075F3DB790E4BDA22280BE78E0643D9F9ED33E62544E3E7124C5BE2DA595BD2D00913EE014D33A6053F33D48D965BE9DA8F03D411028BECF430D3E403AF53D15E0EDBE58ED1D3E3D445D3D53A7D4BD1FBAE83D2BB27F3ED55CD63DF68A183E989509BE5D0D84BE4184363EE280E7BBB7F49CBD3F18833C4755A3BE1E4C2C3E23F401BE15FA45BED0C195BD6F3A1DBD32802DBDE538653E3FC0C43D19EFC7BD786894BED503F8BD93C2043EE90FAFBE6D5740BCFCEC2E3ED10F433E5DD8AEBD75BC4E3EA55A403C75A1D0BE2BCB70BC5D50113E438A37BE2FF56ABE305B9A3E97E97E3DABA30CBE00CB7ABDD069083E3F7386BD2278D2BDCA10923E38585C3EF83EE83D487F92BD239FB9BDF96D24BE30D8E73C0501953CA58F7E3D7D8ACB3C2FE6383EA23194BED5E7023EADDE243ED8C9803E1FE84CBC5A52DD3D41802D3E4C0200BE6F38373E6B869D3EED5681BEA2346EBE2AF5563E5DAD4EBD00E6B6BE92C51BBE729E1F3E56E2BD3DC7EA203E183F9CBE5751DBBDC3F3343EE3641FBD7349543EFCE4B83993AC9B3D334B54BE1A00C2BDDF83783DB3F5BC3E5279B93E231CF1BD1A02163EEADA5CBE3E7CA73EFB00C53D998599BD484887BE0301B33D9B19BDBE10E395BEBF14FFBDB222813E63B5C6BDC5E4263E813D133E4D324EBDB2719B3E2F30003F6DB2ECBD481CE83C5016373EE77453BC8B6EDFBD507D06BD1B767CBE4742533E8D6C3DBE8EF305BE4B1BAEBDB862513D5E7AB0BE2F93A6BE3FE5D33D028C823DB14DBC3E6CB92CBEE997113EBE509C3E9D6C893D73019DBB4563453E4A9778BE358A56BC3AA23C3E0AF2F6BD5E6809BDC26573BE930D38BE9D95D23D17F34F3DB8BD8B3C6B80D03EB5CC95BDDC839C3D405651BDBA94803DEFE934BD7D8A193EA8E8293EDA52D9BE7772813E994AA1BC0804373DFF4B313D3160CB3DC43E24BE3081B53D48D3DFBCDB4D673E25F2C13D450C3ABE3D4512BE1D82043EB31C9D3CCB289B3D63BD363D4A94AEBD8398BABC1A8140BDA00C03BE56F841BD5335F43EB26DD6BDE1ED013E024C45BD01D720BC3F7755BEB8CF223B6BDA663E3F1F96BEE7BFEEBDAF036CBE976849BEBD91EEBD2552DDBE5320DABEBCEBB8BDEDA984BED311763C59589ABE1322FE3E70AEDB3E5C878DBE4B1EF63D10F2D3BE59552BBEE086003EEE65123D835A13BF2A9CE63D7D26783EDF47FDBD302BF93EA00289BB93E63FBE6358663E499B443DD1D9143EB5956BBE6BD15D3EE7ED61BE37422CBEE5FF0F3DC2F043BEF01FB0BD2791593E8308263E80293ABE5A39933D25AC0E3EFD18D23D32DAF83DC59F22BE0AD726BE0555D6BED501D2BC8B0C473E8837F8BD00FA4C3E08171F3EF35AA23D5B7862BEADCB2B3ED8D8843E1D2F943E55E467BEBA9ACF3E7DD1753EED4285BE17EC1BBE0B05ACBED536C5BD25C11BBCDD9FA5BD1366DFBB279C16BDBD61F63E92DB113D8709C53E21BCA5BDD264DA3E26D7173E8CF7B93DB6139D3EADD429BDC98F3F3E0D4276BCAD2F523D880977BD0985043E9482C53DEB86433E4863D8BE60BA303EC85B6BBE33B9B7BD89AF483A7F64E5BD2E52A5BEF84D5C3D1FC7BBBE02F482BEFF9FBCBE60055EBCF3809B3E5811823ED6CD2FBE32F9F8BC583191BE1EDE11BF57E7D03E46162E3E2B194BBE8664AFBC53BA823E9F4E9FBD1D263F3EB068883CA860053EDCF701BE588D71BE02B073BD10C5993D57E6513E87DCE03C3A49D1BCE02C0B3D7F52683D4064E83DEF15DCBD6F18C4BE7FE69ABE5FF3AC3EFF3DBDBE859710BE488B5C3EDC75933ED988C13D6B42CE3DC8C6BDBDE4B19C3CE87A033EDB37643D03E97E3E89A3A5BE930B0CBD5120B33D0F2F093EC56E0DBE304B963E641A3D3EBDD22FBD122D423D7D0A7C3DE2E1133EEFBBA83E83A6643E2792D5BDA57C21BE2B9100BD6BD2CB3D5E0901BE4AC264BCA9BE343EFD43E63DDCF10E3E181C143E1FC797BE13D24CBE85A22F3DCAB41A3F6A3D3F3E45756A3E5A09DF3B526A20BD55D316BEDBC3C0BD9765963EB8897FBE25A11BBECD24923EFFCE733E879DFF3CD5005E3E1334113D181E913ECFB7623E14F515BE23B967BE6F10F73B00EBD03B98A3C03E1B0D063E52D494BE6E06293EBF893FBE9778823E3C488CBEB382C63D7457903EA0EE78BEFBB50BBFB22E283EFC46B43EC59005BE9559663EFA41E63D81D8163E3369383E9C3A0EBE15AF033EF4488ABE3644A2BC8F0E96BDA88D593EC558FE3E56259DBCD008963E3F460A3EEAFD92BE6E80A1BE6B90623DD53DD83D478859BDD5ABBABE3F84F0BB431B93BD785B4ABE5512F53E4845A03D1F137C3ECE1C3CBEAF0B93BC0B4734BC42B96DBE82E859BC5ABA43BEE755A9BE19F00E3E17A4033D023CD63D17E8533CBF04D8BD0A37693E8E7EA33E9582913EF869983D70CF01BD0386EE3DCDC868BE177369BE2BE6F2BD78BE2F3E98BA853E9A8F6E3E03322EBE7856C8BD",
      torch_tensor_32_torch.float32: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_4_torch.float32: "0x040000000000803FCDCCCC3D0AD7233C6F12833A",
      torch_tensor_50_32_torch.float32: "0x0400000020A92D3E385DA2BD6EE401BEF60FBBBE080091BE2556F53CB2AD8B3D4F118FBD03B672BEB0059FBB79E9993D2A38023E43568C3E393681BEDCAB123EE53B663C10531BBD36C8303E5D06BF3DEC0C8D3E3D539E3DFCAF3FBEC2FAF5BD7E0C0EBCCB54BE3E6A5EC9BD0CDFA7BE62CA58BDD84C74BCD8FC31BEA89A3E3EB04AFFBD27080E3E8500D53E17DE173D9017E1BE3DE678BEB722F1BDDF54163EB7C832BEE52D403DE8E099BDEFDDF73E425D773C366F943E8A32FFBDBE47AA3DCEF194BC8D42933E1F853A3D6E500FBE6FB6733EB2F4D7BE7CF01CBD09131DBEED5BDA3D9758AF3EC3942F3E083F6BBEC5AB52BED39DB4BD91BF2ABC0A17583D0F6A3C3CD3040F3F88667BBE92CA50BD1AD801BECBE2AF3EFA603ABECAE9263E0372F03EEF5DBDBEBF18413E35DC6DBD1BED7BBE6301333EB156A0BE6B97EA3E9D2135BDCB9B033DAE5F833E1DE615BEAA70FD3EFB211CBA074889BD4BD1883DAF68B53EAED9C33E2D29D4BEF75CDCBE0F0FD1BC2AC1DF3C3B5E33BDA301293D577E743E4A3A6A3CEB16B33E163F3C3E96D546BE0F76A23E1A3776BEE52669BEEFDF103EBA5448BDAAA380BDBD10393DB3C81F3E7394943E6DDE763ECB813BBE233DD73CF818D8BD9FF59ABD755B0A3E5E75B4BD062787BEEFF1C2BD98FB8ABD5F9691BE51C3383DB1D297BE3776D23E76FF13BEE867613E000DD53BB1621FBE37DF95BEFB16CABC831AA1BC1A53ED3D1C5B97BCCB5F38BD0539A4BD119D1ABCDC878CBE4775C5BECB15663E3BF512BE7383CFBE17456ABECF635ABC0033F6BDFB4C743EF65B96BD7B5943BED2492DBEB77E0E3E2F27603E5718D0BD34F7C0BD657CB93EB3E5BA3C90D5D13CADE6583E938371BDFF18623EB873FCBED96597BE1F20BCBD226DB23CEFEF22BEFFA314BF9A9AE13D8A6C6B3ECC940BBDDB68CABEEC42AB3ECD465B3ECBF0133DDAF6903CAC1BC13CE77972BD6F9A01BE98582239F21735BE8D1B5B3ECF3B9DBEC273603E46EC1BBE154F5D3D09EE38BEE5C2633ED4A848BE4B18833E6AC3BFBD40A464BE27D5BBBD6CAF943D32A77ABE2731EBBB1FE18A3EA605B53DDDEA823EC9C5863D0619C7BD068103BEC698963E28DBF7BE2900833D4C7E40BEBD6E7CBEA794BBBE3BF592BEE0AF73BEA9F98EBE80734FBE0A1AA5BC6CAE173EBD80E0BDCDF7F13DEB8F6C3E05F0D1BECC02BDBE1B3474BE080B3F3D9E88183E2596A5BE23BDD0BE4BE79E3DA8C9B83CE3D992B989E2413EBB1A2BBEB72EE63EE8A9293E12C4873E2FF4393E18A15C3E792A90BE3D6AE33E2FDC633E8900C63D95C7813D5B7C27BE1488B93E6BC75EBD955947BEBD8EC03E3F2391BCD57EA4BE27A084BD2F7F13BE7385E2BD515C823D472F1BBD70FC14BE985A6C3DFD43853E415B34BEC72815BE9844B4BD5A04083EBCCB8E3E70E430BE653AD7BD3549CE3D2AD21ABD298B28BE453A033E6D8667BBCFF5A3BEABB790BE85F2B4BCFB337DBEDDA9BE3D9D9181BE07611D3C2294553DE341693E38AB5DBE687253BEFFEA863E9818D13D4D30E6BD5258DF3C5C3303BE92FB5ABE5BE0C7BE0523C0BC54590E3C08A5E6BD7A5DD0BE810FB5BE2BDC6BBDE0B2E93D8DDFAA3E72E635BEC535BF3D1580F7BD5F6B1B3DFB74A6BDB506E3BC6EFA89BC03038D3E1BF3B03DD4632CBEBB4ED1BDD30667BE5E2B8EBE7BD8BEBAE7F578BE5E8F2D3E0F05D3BD48032DBE5286723E2FBBA43C6558EBBDB8813B3C9022B43C482CB6BCADF3D1BD53BB003E527CF03B7C12283E8B3E983CB32D083E6FAFA83E96D842BE0F7AEDBEDB9869BEC749123D31D13E3CFFD8533E9594EABC3ABC93BD43C3513E089474BE022C793DBA88BDBD0A76B23DCE5EC13DB252213DB79F89BE78AEEB3D2F84ECBD362F8BBE8E598EBEB3DB28BE531803BE15197CBE2D82FA3D30D964BECAA3A0BE1F0EA2BE533175BE3B738DBE9DD2FFBD8406013E20D9473E6FB0A9BEE35804BE2C7DB43ED3AA413EF5358CBD759F693B7AF3B2BDEFA7E0BEA26577BDF011E6BDCABA19BE317D98BEC8EA653DD54F5BBE07A5823BD720D13D75A47CBE0A83FD3CC2AA0ABBDC9393BEEB4D37BE854F7EBE6A0ED43EDBC00BBEAA97913E77BD7FBEE8C72BBE0B19BFBC48D2A8BC627D81BE3D197F3EC1CF8CBD88A3423C3C2DC53D675EA2BE2200FE3D113BB5BDBA6CE03EF07C553D8FD248BE8D3665BE2D8D55BC73D01EBE432AB7BDC85046BED7DCB7BCF0CC97BE83E1073E7D5FEA3D75E220BE7D3E77BE4FCD8E3EA836513D5031723E3DD6973D48885DBD94FE34BE6B7D3F3E5D849A3C9E8A8B3D4BA8B0BC277E093EFBE07CBE83D3E3BB3C064B3E0AFB753EA545EFBEAB71D83EB5A1F83D5F732DBEF5F2DFBD7BD68FBC8A0A5EBEDD5DFABE635E963D4539C8BCE3E6803BD70A023E88FA55BDA080163EBFBDADBCE4F11D3C2D78B8BE7BE819BEF2C5253E579AA5BE7D2814BEB1912C3E9161CCBE921E883D71F816BE5D271C3E2B7207BE8BB50B3E0167C93D806DAABEE2D058BE25ECF2BDD5582D3ECC9D91BD385B223CC39CB0BE6914B03E3A7F883D9DE6BF3C1247BCBD1B7E0DBD98FC5B3CF741873EFC2191BEFF3F64BEDBFA18BECBBFF43E7A0FBBBD98426BBE70B97FBD4B93383E1D02EEBE05A667BC3714FEBD3B269EBB0F90D63D4AB851BE45AD3D3EFAD7383E47BE873E146F433E6761CCBE76D0A0BD6CBB0D3E8332843ED7599B3EFD36BD3E0D63FABD283DA8BDFBD548BECAEA523EF13AA33E23FE6A3E235D42BEC43418BDC379FC3C1FDC36BD90E6F4BDCD5C5E3EBB7A483DDA6FBA3E1772BC3E87B731BE4F35963D1EE54BBE1FCEFABD953B293E2A1606BEDF66A6BA682A68BE3C4A1CBEE77187BB83BD0D3EE2B1513C8B507E3EE7FCF7BE5B1E9DBE85E2953E9FFDBEBDBB32253EA35641BD6379A13C3A54843CFE0F1D3E1B29F83CD5AAD93DDF5CC5BE2BEDDE3E4C3E343B8FDB3FBE8B65B9BDB7AFC3BEDE9528BE801B593E23843A3E49F6BBBCBDB0A93C4FDCD2BE230A89BD97745F3D7EFD27BED8A462BDD6E30B3E8AD0F43B6667333E3BA1983C9D82A83ED991B7BC5932A0BE8F9F263EAB6B69BDB7EB0D3E6BE33FBEE5947D3ED89F65BDD35406BE0917023E3233F93DA65A44BDB12F3C3DCF2AE33DDDEC0D3E1A67223E88DC92BB71C0C5BDDF41EFBDAD571CBE85E8FC3D735E103E359949BEB8AD50BEDE4E91BDD2D0F63D97A81D3DE02351BEEEA7AF3DE0FB4CBEBAE441BE95F49CBD1ACF57BCC2E5C4BDB49693BE097E1F3E8DACF7BDBAAF92BE60CC9DBEF2299E3E1B0B29BE06E33CBE9B5DBABD8A33B6BE3917253E6D4709BEAC6132BED5E0423DD01D2DBEE72E8FBD334EA43DEC4B443E7D943ABE47B5C13D5747A4BEC391BDBE4CD012BE5AA5BCBD5B06A53EEF4884BD08195EBE99508E3C5F66A53C49D407BDECAD87BEDF5DC8BDF2D7733D6871E63D785FB5BD90F867BE383BACBE955CF23C5857CD3EDB9C7F3ED2C8D5BE77E83E3E33B2403EA848D7BC2FC2033EE4A6843D6622023E758BF23CA8FC8A3E6D30AA3E08FA393E65E1ABBE070A26BEDB93053D17AABFBCFBA3A03D40B6EABE0F6624BAC068AC3B22C10DBE0D2D0DBE1DFA643EFB40053ECF7A6CBD10E6843ED03F0DBF47B839BEF5D94BBEA0098E3E4C6E243D37C2503D6162B2BDDFD1EDBD8DED523D43D2753E30097DBD9B82053B1A62F0BDE4700F3EE0951E3E24D5AA3DBABF873EEA9E73BC7BDA153EC605C1BDF415803E40967DBDC622BA3D88B8783C0739EABDBE4C26BE080A4D3E3EF3BC3D670067BE1F3DB6BD47EF06BE9C392DBE130F603E87B98B3E8BA135BED5387EBD9C0A423EFA11693D3BA9F4BE2FB4003E6B52683C33F799BE5787133E572A453DE2C065BDC3F9CCBEF292BD3B7DCC95BE6A896FBE1B05833D0254EBBDBD06553DC75CA3BEFD2443BD3D49953EFFF65BBD8B37423D6BDD753E0EC4BEBD82AF97BEC9A5B8BD1B0EAE3E4A2FDCBE22C9F53DC3BFF63DC83468BEBFC43DBE16E89BBE58D3FE3C8D0EDDBD952A763A9E6FAE3D3B3A91BEAF598CBD3B57713E915C2F3D721C29BDF0B6833EBD67DF3D85D331BE83BF223E025733BE2F694F3E3DF49A3D02B1983D97AC63BEC44BC0BD2A6D763D8898E7BDED3386BE8B1CE33C5055A13EEF4464BD3FFB033E58CCB53EA034ABBB23EEBABA2A72CDBE7F7D49BE25386C3DE27C8F3ECFCEDFBBCF39D53EF0AE05BDBBCB143E3777C63D00D7EF3E4ACB973CCF20BA3D4DECC5BCF32DB8BE6DE63E3BB2BDD23E26EBC53D73AA04BD932F79BDA3F9FEBEA76F2EBED7F712BDBD9B523E97680D3E1A6B1BBD576342BE0BFC203D294EB8BDFFD054BE0581F73D69E8B8BE5B30ADBDE2AA703EEF50ADBEA942883D8DA57C3EC577373ABB4BCB3DA5CBF03E38E07D3EE33E85BD5D2210BE019BCA3DF34C823E4237293E3D80553B950351BE10054FBE80C852BD16F241BEC3B886BB03E73FBEBF495ABDFB63A2BCC757CE3D4B7500BEBDCE3CBCE89843BEF0DE4CBE4529BA3D2BEB763D930E18BEB327793DAD8F64BE076F06BC7424813E07B3EEBE479915BD6BB2DD3DEE802F3EB8CE6FBD754A233EE78A2CBEA346A83E4648973EEBED8DBE8CF812BEC7C5433E3DF1F6BDCA9E98BD708FD53D906588BC8FD30ABED30A45BD917DB33E7333F7BDDF8F663E71B6313EA7CEF23D744D0CBF62AAC03D3AAE2E3E874C463ECE0D24BE3AED933D8FA09FBDDA725FBBF08FB2BD7CB819BE48E2463C2DA6F03E19D6C03DFD0E92BE02C69A3CDD9FA73EBA4B533D88040ABF9063EDBDD60A29BEE3424DBDBCAE8ABEC50674BE2F47243EDB1C79BD68D0A43E4C7A433E38627FBE3D2D71BE1CF6103E898E953E9DB33BBD87402FBEA06BF23C64F5143D9BB5103E777FF93DA8565BBE571F6B3C894637BB8D97B9BD5321B73E2FBFE1BE98B92F3DC7895FBD4F48BDBE0061CEBEF534BF3E006EDCBE76574A3E03DDCDBC8A76733E8381FD3DD9F69D3D328C363E8D1B923E78E13D3D234C863C626DDB3D7773EBBD3F59603E00D6763EAF74FFBD772D203F78B5EC3CAD39A5BC6D7D633E41012D3DBCA9443D12F9553E6FAAD9BE3EA0033E2F4E94BDBBCB8A3D0D1D98BD0E1A203D5834FEBD12724CBE38513ABE556C09BD3D37A53D8D3F9DBE4526E03D7BDD9B3E0F3973BE5ED4003EF6448CBE3F34A93EAF01D8BC234C9EBD264D9D3E415223BD6AAF293E51B6A3BE80F0343E5F7234BEC5BC6EBE6212993E32077DBE8029E23DFB0FFABD4355BFBE77C7C83DA6368BBDB2767D3E13BF13BCE3CCD43EA79730BC52A0B43EB72A493EC3AEB33EF72FD4BE7824F23C8CACA0BD9067883DD6EF803E3BAB0ABE4BE003BEFB70A63E2713483DB44A9F3D1FFC3C3EEEEACABD83F33BBE9DDAB7BE1BC0293E306A59BEAAF3D8BE5B142ABE71BC19BEB2FFABBC037EB83C234D1F3EA3D3CBBEC238583E735FBD3D0BE08E3E5D23E33D9522C8BE5E1D02BE5BDD043EFE72AABEA10BA53ED79621BD13AC7EBD97C51D3ED0CF6A3E9A2D5C3DA3A458BDA5A93BBDA7977F3DC754BB3E03771ABE789C9C3E3C830C3D88BB63BE6D2D383C5017BABD95DE033FEAAC2BBEE771BB3D7BDA63BCE7E7483E192B0F3E5951CA3E78A3853C07890C3EE2B765BEC548683E4B74CBBCCFD8E4BD577BD7BD9F50083D28BF603D20B274BE28C26E3EDC12A63C0765C63D84CC40BD3A289F3E320E5BBDBB280E3EED28C13EC6AB1E3DCA98DB3D285E0B3E0BB00C3FD3E5233EAC4215BEFC5C273B439580BEE038E23EADBE433D1C48B33ECBC4333DFAEA6CBD66251EBCF7AAA23AE9F48F3E653BA43E23E416BE6166823EBB2E223EC7B5CDBDA07A7BBDA57DA2BDA3A6943D8888113E95DE653D9F6D543E9A31183EE3D35BBDDD21323E9F8ACCBD532B093D580F0F3EAED613BDE74EDFBD73CF96BD855C5E3E3B9F35BE310792BEF68205BE73119CBDA30484BA8BDEA63E34A915BBB759213E215AAD3DCFFF8CBE5F53883DA284683D7A132F3DD65D9EBCA9D0C03DEFA9193E83ACC43DC77547BE92ACBFBE9042A0BE457681BD7BF3EC3D4D66DBBEDB52473E68ADABBECEE6AB3D48F62E3D55EDF73E57DD54BEAF98CC3C48702C3E9B5475BC23383EBC62CB5DBD7B626EBE4FF7A4BCF987AE3E029FA4BEF53339BE2AFBB0BEE9E2A7BDF5E72C3E220B86BDD5315EBD8075CD3C6B7C393D82A17DBE8B1E313EC024E93DAB2C813EA0500D3E228C3DBD8502ED3E87D887BC9209CFBE9EE8C9BD8A438C3C6F5B023ECFBCF13D372F303E6306C93D42ADFEBDB32A8FBC25ECE7BDDF8CB3BD4AC7903DFBD34C3E676B84BDE7127BBD7AC8DDBD9CCE883D4BEDEFBE9B4E65BDE6241CBCED9CD0BD9888A13E5B924C3E5BB63EBDB8698A3E64870F3E352B92BE6AF6313EF712843EE85992BE41A8C4BE0B868BBDA9130DBEE682343E6309EF3E92AD133D15E404BE47B147BEB093BC3EBF98B43E8F89713E4555D73EA37B063E58A061BC5F559B3EB3068EBEA38A1B3ECF40713D138C9BBEC337B43DF7DA823EB83FC73E6A71AABC9F1808BD8AC47F3E5D8CC7BE25BC88BC053F5BBE520D123E6AA5EE3DFB9BC53EF3040C3EEC4CA3BAEF4288BCEBF7233DD3F93ABC1EDC19BED70F01BE51F1033E1D09E2BDBFA46C3EB1D01B3CB191B33BF423C9BC20B9913EAF4A013F32AC5C3E80CFCCBE1386C1BDF9ECBDBEB76086BD90EED73E04FE08BD4B746FBEEFB703BEE8F9AA3E38D4083D266EBD3C6147B3BDC8E6DCBD2B8DC13D2A3F43BDB7FE063E0222D3BD0A3A91BE27DF603E540381BDF3409E3EB3393E3EBB2FE1BBD8C9603DB36C6B3ED4C9C2BEAFCA8B3E2BF692BE789ABC3DB62EA1BD5B44BABEB50B5F3ED98FB13D5A686A3E4B50B43D1C7E1FBE9AEFE5BD19FAA03D4399753D0FA7A0BD001BFF3D8CFE203E5B95EC3C64AFA03E9552503EB208B3BDB478193B5F49B73E10BAA2BC29AC4CBE2FCE3D3E4261073E3F97C1BEC3C780BD20394B3E8AD87B3D4DF99C3E5554A9BE405496BD7C203F3EA208133FFC5740BEBF14A83E1D2211BEB12DC63E57B8743C2A2E383EC5D0CE3CE3F8BCBE6715ABBEFFED24BE24DD36BE82F8CABD81071DBE5368A43E4ABDB73E50689F3D656F8B3E8A80A1BEC4C4C43D349D10BE893DC1BD4DFF393EB76190BEA3E2DC3E322FC33DBC4507BE76F0123E3529C1BE5F322EBE3C69B1BE243B803D53889FBD6BF84A3EEF5EFA3C3D2CDBBDA3DE2EBE0B19BABE519C99BE92741E3D5A5CDE3E49B43A3EA70F57BE57CD6B3E33EDC7BD1B63B93ECD8254BE636A38BDDBF89FBD28DDCE3C9530C8BDC0582F3DBF78A3BDA538D6BD6FD00DBECCF59CBE3BB68CBE1D5CB63D79193B3E875D64BD68104E3E2E8F8FBEBA2ECE3E0BE8C9BDFF3C0DBE531E3E3EDB8D20BE382E793E5ECFB1BE7B72293EADAF6E3E0BE6D23D879F8C3A3D4A843E74B4C7BC033AA13D4FE8A93E0A94E13D5CDE2F3D1F4EF93C49D2BABDA00F2DBE276B023DA6648CBC46ABA83D610C3A3EEFF54DBE1DBCCE3D9C0DAEBE9BA1F3BD6BA9A4BD0F9B9DBC2208A4BE9309DFBC40684F3EDF08E3BD23E8FF3E7695B2BDE3B37FBC53E8863EA3DBEF3D88EB0ABEA02AA6BDF768813EBA0FC3BEB858D3BDE517F8BDCF11B93C4652103FF10FC4BE9EC44CBD7D56963D2D29B9BD05566E3D0AFA8CBE611925BD7333A0BE97639EBD299AB7BEFD4D2E3EA9C494BE677FF33CB37BA93D9D59D63DEAD765BE1E341ABDD34A8C3D9A29FEBE38F8F9BE8F3A6EBE7A285D3E52C875BC98B1913E83C3C23C4D6904BEF939273EE98E0C3E9AD8CEBD48EC253E93DFB0BE7364D9BDA0C81D3E53F724BE56C9843E178768BEBEBC82BE4ECB033FF25D4F3EED063BBD97BB443EFBCF0DBE3B4EC03DF8FCFD3D0A1745BEAACE823D4509B53DDAB82C3EC2B9673EBF94BDBD6284CB3D0E1E1EBC26302DBD9BA0AA3E8F54CBBDFE6A1DBD47CB97BE0986A7BE7EEB023F0052553E1408473E6B53303D92EF533E37D5533EC5B8593EB41F3ABE60F08B3D6035FEBCFD8784BD3780B03E56F9A1BD1239803D476F3C3EB8CB7A3EF1AC44BE01EB09BE3A075FBEB02443BE8D4E0A3DA4F13E3B26E53B3EEDED833E7E4F1B3E6CEE06BF8980043EBBC8303EF5096B3E908DCABDEFEFA2BC26E3C8BDFA323A3D84C3173EA244443E16B145BE4B03913BCC1243BFF71184BEBF90E13D1563853EDB133C3E37855DBD0F4D933C022A82BD4C991A3E8496B23E37D2D73CF7BB843EFE9304BDA13489BE5B849FBEEEE3AEBEFB797EBD6B5437BDDB8F82BEA2B033BD81424C3E0A6DE1BE4782EE3E6AC352BEDA1163BC7A96F13DABB9CEBDA3140CBD7333E63DF7BF9BBE2AC4C9BE8B798C3CB4C825BE3D23E3BD98B85ABE4FC1F5BD7510F7BC9B2DD1BE2F490BBF7088ADBD0DE3E0BDA73F4FBEB4D8C33D1BFD043ED0EA7ABE7EBEC4BEE7306E3EFF45EDBCA82D953EB71A0BBC037B8DBE720D9A3E4597813C4C94363E719F3FBD7BD5BEBD53A227BDC242C23D0583D03D2DE1EA3E4522F13D17D3883ECF49A43EEFE4A33EA3F00CBE8D70D93E9891033CA8774FBD235A31BD00DC6EBD3F9195BE3053BA3E3386D83DC4A424BE623EE3BD68C75DBB666E823EACFDADBEF04931BE33770FBE2A29513EAF5DBC3C4D9600BDD7CFF83E88A56BBEAE8F11BE2DD2D5BE3480B03E0F3C753EB72F22BE16BD4C3C7373873D25EF1D3E1B440D3E956741BD830BC03D058400BEAA10293D0804F23D9338043D4B7D203E279F223ED438C63DEA03193B807F1B3E4519963D807BA0BEBB5D963C855EFCBC7EF486BE38A598BD22DF2CBE0F77073E68479FBD615C8C3DD1C52A3E616CA1BEFBBFEB3EFC978B3E4BDD10BE6212DD3CBAC2103EEFB4C63D7BC04E3E5B09E13ED02C6EBC237976BE2BC5B5BDDFA7DF3E5C3FA5BE0330BE3C1756DCBDD0251ABECD40D6BE6A7B51BE19F28ABE0FB7B73D9BE9153EA2E66DBEB32E84BE916D19BED30A1DBE951E96BE7F593A3E2B5A13BE07F9D3BD65DCE33DEB86A6BD9F6EBBBEE46A8BBD1F976B3EF413A9BD128D013CBD3225BD284256BE529043BDC7ECBABB"
    }
  }
#-}
