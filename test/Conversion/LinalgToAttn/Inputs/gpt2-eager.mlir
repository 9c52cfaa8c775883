// {"layers": 2, "causal": true, "options": "compute-type=f16 finite-masks", "copies": false}
#map = affine_map<(d0, d1, d2) -> (d0, d1)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map2 = affine_map<(d0) -> (d0)>
#map3 = affine_map<(d0, d1, d2) -> (0, d1, d2)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d0, d1, 0, d3)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map8 = affine_map<(d0, d1, d2, d3) -> ()>
#map9 = affine_map<(d0, d1, d2, d3) -> (d0, 0, 0, 0)>
#map10 = affine_map<(d0, d1, d2, d3) -> (0, 0, 0, d3)>
#map11 = affine_map<(d0, d1, d2, d3) -> (0, d1, d2, d3)>
#map12 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map13 = affine_map<(d0, d1, d2) -> (d2)>
#map14 = affine_map<(d0, d1) -> (d1)>
#map15 = affine_map<(d0, d1, d2, d3) -> (d0, 0, d2, d3)>
#map16 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<2x24xi64>, %arg1: tensor<2x24xi64>) -> tensor<2x24x32xf32> {
    %c3_i64 = arith.constant 3 : i64
    %c2_i64 = arith.constant 2 : i64
    %c0_i64 = arith.constant 0 : i64
    %c24_i64 = arith.constant 24 : i64
    %c24 = arith.constant 24 : index
    %c50 = arith.constant 50 : index
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFF800000 : f32
    %cst_2 = arith.constant dense<-3.40282347E+38> : tensor<f32>
    %cst_3 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_4 = arith.constant dense<true> : tensor<i1>
    %cst_5 = arith.constant dense_resource<torch_tensor_32_torch.float32_13> : tensor<32xf32>
    %cst_6 = arith.constant dense_resource<torch_tensor_32_torch.float32_12> : tensor<32xf32>
    %cst_7 = arith.constant dense_resource<torch_tensor_32_torch.float32_11> : tensor<32xf32>
    %cst_8 = arith.constant dense_resource<torch_tensor_8_32_torch.float32_1> : tensor<8x32xf32>
    %cst_9 = arith.constant dense_resource<torch_tensor_8_torch.float32_1> : tensor<8xf32>
    %cst_10 = arith.constant dense_resource<torch_tensor_32_8_torch.float32_1> : tensor<32x8xf32>
    %cst_11 = arith.constant dense_resource<torch_tensor_32_torch.float32_10> : tensor<32xf32>
    %cst_12 = arith.constant dense_resource<torch_tensor_32_torch.float32_9> : tensor<32xf32>
    %cst_13 = arith.constant dense_resource<torch_tensor_32_torch.float32_8> : tensor<32xf32>
    %cst_14 = arith.constant dense_resource<torch_tensor_32_32_torch.float32_1> : tensor<32x32xf32>
    %cst_15 = arith.constant dense_resource<torch_tensor_96_torch.float32_1> : tensor<96xf32>
    %cst_16 = arith.constant dense_resource<torch_tensor_32_96_torch.float32_1> : tensor<32x96xf32>
    %cst_17 = arith.constant dense_resource<torch_tensor_32_torch.float32_7> : tensor<32xf32>
    %cst_18 = arith.constant dense_resource<torch_tensor_32_torch.float32_6> : tensor<32xf32>
    %cst_19 = arith.constant dense_resource<torch_tensor_32_torch.float32_5> : tensor<32xf32>
    %cst_20 = arith.constant dense_resource<torch_tensor_8_32_torch.float32> : tensor<8x32xf32>
    %cst_21 = arith.constant 0.79788456080286541 : f64
    %cst_22 = arith.constant 4.471500e-02 : f64
    %cst_23 = arith.constant dense_resource<torch_tensor_8_torch.float32> : tensor<8xf32>
    %cst_24 = arith.constant dense_resource<torch_tensor_32_8_torch.float32> : tensor<32x8xf32>
    %cst_25 = arith.constant dense_resource<torch_tensor_32_torch.float32_4> : tensor<32xf32>
    %cst_26 = arith.constant dense_resource<torch_tensor_32_torch.float32_3> : tensor<32xf32>
    %cst_27 = arith.constant dense_resource<torch_tensor_32_torch.float32_2> : tensor<32xf32>
    %cst_28 = arith.constant dense_resource<torch_tensor_32_32_torch.float32> : tensor<32x32xf32>
    %cst_29 = arith.constant 0.35355339059327379 : f64
    %cst_30 = arith.constant dense_resource<torch_tensor_96_torch.float32> : tensor<96xf32>
    %cst_31 = arith.constant dense_resource<torch_tensor_32_96_torch.float32> : tensor<32x96xf32>
    %cst_32 = arith.constant dense_resource<torch_tensor_32_torch.float32_1> : tensor<32xf32>
    %cst_33 = arith.constant dense_resource<torch_tensor_32_torch.float32> : tensor<32xf32>
    %cst_34 = arith.constant 1.000000e-05 : f64
    %cst_35 = arith.constant dense_resource<torch_tensor_24_32_torch.float32> : tensor<24x32xf32>
    %cst_36 = arith.constant dense_resource<torch_tensor_50_32_torch.float32> : tensor<50x32xf32>
    %cst_37 = arith.constant 3.200000e+01 : f64
    %cst_38 = arith.constant 3.200000e+01 : f32
    %cst_39 = arith.constant 5.000000e-01 : f32
    %cst_40 = arith.constant 1.000000e+00 : f32
    %0 = tensor.empty() : tensor<2x24x32xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x24xi64>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: i64, %out: f32):
      %188 = arith.index_cast %in : i64 to index
      %189 = linalg.index 2 : index
      %190 = arith.cmpi slt, %188, %c50 : index
      cf.assert %190, "index must be smaller than dim size"
      %191 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %191, "index must be larger or equal to 0"
      %extracted = tensor.extract %cst_36[%188, %189] : tensor<50x32xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x24x32xf32>
    %2 = tensor.empty() : tensor<24xi64>
    %3 = linalg.generic {indexing_maps = [#map2], iterator_types = ["parallel"]} outs(%2 : tensor<24xi64>) {
    ^bb0(%out: i64):
      %188 = linalg.index 0 : index
      %189 = arith.index_cast %188 : index to i64
      linalg.yield %189 : i64
    } -> tensor<24xi64>
    %expanded = tensor.expand_shape %3 [[0, 1]] output_shape [1, 24] : tensor<24xi64> into tensor<1x24xi64>
    %4 = tensor.empty() : tensor<1x24x32xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<1x24xi64>) outs(%4 : tensor<1x24x32xf32>) {
    ^bb0(%in: i64, %out: f32):
      %188 = arith.index_cast %in : i64 to index
      %189 = linalg.index 2 : index
      %190 = arith.cmpi slt, %188, %c24 : index
      cf.assert %190, "index must be smaller than dim size"
      %191 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %191, "index must be larger or equal to 0"
      %extracted = tensor.extract %cst_35[%188, %189] : tensor<24x32xf32>
      linalg.yield %extracted : f32
    } -> tensor<1x24x32xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %5 : tensor<2x24x32xf32>, tensor<1x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %7 = tensor.empty() : tensor<2x24xi1>
    %8 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<2x24xi64>) outs(%7 : tensor<2x24xi1>) {
    ^bb0(%in: i64, %out: i1):
      %188 = arith.cmpi ne, %in, %c0_i64 : i64
      linalg.yield %188 : i1
    } -> tensor<2x24xi1>
    %9 = tensor.empty() : tensor<2xi64>
    %10 = linalg.generic {indexing_maps = [#map2], iterator_types = ["parallel"]} outs(%9 : tensor<2xi64>) {
    ^bb0(%out: i64):
      %188 = linalg.index 0 : index
      %189 = arith.index_cast %188 : index to i64
      linalg.yield %189 : i64
    } -> tensor<2xi64>
    %expanded_41 = tensor.expand_shape %10 [[0, 1, 2, 3]] output_shape [2, 1, 1, 1] : tensor<2xi64> into tensor<2x1x1x1xi64>
    %expanded_42 = tensor.expand_shape %3 [[0, 1, 2, 3]] output_shape [1, 1, 24, 1] : tensor<24xi64> into tensor<1x1x24x1xi64>
    %expanded_43 = tensor.expand_shape %3 [[0, 1, 2, 3]] output_shape [1, 1, 1, 24] : tensor<24xi64> into tensor<1x1x1x24xi64>
    %11 = tensor.empty() : tensor<1x1x24x24xi1>
    %12 = linalg.generic {indexing_maps = [#map5, #map6, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_43, %expanded_42 : tensor<1x1x1x24xi64>, tensor<1x1x24x1xi64>) outs(%11 : tensor<1x1x24x24xi1>) {
    ^bb0(%in: i64, %in_91: i64, %out: i1):
      %188 = arith.cmpi sle, %in, %in_91 : i64
      linalg.yield %188 : i1
    } -> tensor<1x1x24x24xi1>
    %13 = linalg.generic {indexing_maps = [#map8, #map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_4, %12 : tensor<i1>, tensor<1x1x24x24xi1>) outs(%11 : tensor<1x1x24x24xi1>) {
    ^bb0(%in: i1, %in_91: i1, %out: i1):
      %188 = arith.andi %in, %in_91 : i1
      linalg.yield %188 : i1
    } -> tensor<1x1x24x24xi1>
    %14 = tensor.empty() : tensor<2x1x1x24xi1>
    %15 = linalg.generic {indexing_maps = [#map9, #map10, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_41, %expanded_43 : tensor<2x1x1x1xi64>, tensor<1x1x1x24xi64>) outs(%14 : tensor<2x1x1x24xi1>) {
    ^bb0(%in: i64, %in_91: i64, %out: i1):
      %188 = arith.cmpi slt, %in, %c0_i64 : i64
      %189 = arith.addi %in, %c2_i64 : i64
      %190 = arith.select %188, %189, %in : i64
      %191 = arith.index_cast %190 : i64 to index
      %192 = arith.cmpi slt, %in_91, %c0_i64 : i64
      %193 = arith.addi %in_91, %c24_i64 : i64
      %194 = arith.select %192, %193, %in_91 : i64
      %195 = arith.index_cast %194 : i64 to index
      %extracted = tensor.extract %8[%191, %195] : tensor<2x24xi1>
      linalg.yield %extracted : i1
    } -> tensor<2x1x1x24xi1>
    %16 = tensor.empty() : tensor<2x1x24x24xi1>
    %17 = linalg.generic {indexing_maps = [#map11, #map5, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%13, %15 : tensor<1x1x24x24xi1>, tensor<2x1x1x24xi1>) outs(%16 : tensor<2x1x24x24xi1>) {
    ^bb0(%in: i1, %in_91: i1, %out: i1):
      %188 = arith.andi %in, %in_91 : i1
      linalg.yield %188 : i1
    } -> tensor<2x1x24x24xi1>
    %18 = tensor.empty() : tensor<2x1x24x24xf32>
    %19 = linalg.generic {indexing_maps = [#map7, #map8, #map8, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%17, %cst_3, %cst_2 : tensor<2x1x24x24xi1>, tensor<f32>, tensor<f32>) outs(%18 : tensor<2x1x24x24xf32>) {
    ^bb0(%in: i1, %in_91: f32, %in_92: f32, %out: f32):
      %188 = arith.select %in, %in_91, %in_92 : f32
      linalg.yield %188 : f32
    } -> tensor<2x1x24x24xf32>
    %20 = tensor.empty() : tensor<2x24x32xf64>
    %21 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6 : tensor<2x24x32xf32>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f32, %out: f64):
      %188 = arith.extf %in : f32 to f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %22 = tensor.empty() : tensor<2x24x1xf64>
    %23 = linalg.fill ins(%cst : f64) outs(%22 : tensor<2x24x1xf64>) -> tensor<2x24x1xf64>
    %24 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%21 : tensor<2x24x32xf64>) outs(%23 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.addf %in, %out : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %25 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%24 : tensor<2x24x1xf64>) outs(%22 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.divf %in, %cst_37 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %26 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%21, %25 : tensor<2x24x32xf64>, tensor<2x24x1xf64>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f64, %in_91: f64, %out: f64):
      %188 = arith.subf %in, %in_91 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %27 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%26, %26 : tensor<2x24x32xf64>, tensor<2x24x32xf64>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f64, %in_91: f64, %out: f64):
      %188 = arith.mulf %in, %in_91 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %28 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%27 : tensor<2x24x32xf64>) outs(%23 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.addf %in, %out : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %29 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%28 : tensor<2x24x1xf64>) outs(%22 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.divf %in, %cst_37 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %30 = tensor.empty() : tensor<2x24x1xf32>
    %31 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%29 : tensor<2x24x1xf64>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %188 = arith.truncf %in : f64 to f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %32 = linalg.fill ins(%cst_0 : f32) outs(%30 : tensor<2x24x1xf32>) -> tensor<2x24x1xf32>
    %33 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%6 : tensor<2x24x32xf32>) outs(%32 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.addf %in, %out : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %34 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%33 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.divf %in, %cst_38 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %35 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%31 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_34 : f64 to f32
      %189 = arith.addf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x24x1xf32>
    %36 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%35 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.rsqrt %in : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %37 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6, %34 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.subf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %38 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%37, %36 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %39 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%38, %cst_33 : tensor<2x24x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %40 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%39, %cst_32 : tensor<2x24x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %collapsed = tensor.collapse_shape %40 [[0, 1], [2]] : tensor<2x24x32xf32> into tensor<48x32xf32>
    %41 = tensor.empty() : tensor<48x96xf32>
    %42 = linalg.fill ins(%cst_0 : f32) outs(%41 : tensor<48x96xf32>) -> tensor<48x96xf32>
    %43 = linalg.matmul ins(%collapsed, %cst_31 : tensor<48x32xf32>, tensor<32x96xf32>) outs(%42 : tensor<48x96xf32>) -> tensor<48x96xf32>
    %44 = linalg.generic {indexing_maps = [#map14, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_30 : tensor<96xf32>) outs(%41 : tensor<48x96xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<48x96xf32>
    %45 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%43, %44 : tensor<48x96xf32>, tensor<48x96xf32>) outs(%41 : tensor<48x96xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<48x96xf32>
    %expanded_44 = tensor.expand_shape %45 [[0, 1], [2]] output_shape [2, 24, 96] : tensor<48x96xf32> into tensor<2x24x96xf32>
    %extracted_slice = tensor.extract_slice %expanded_44[0, 0, 0] [2, 24, 32] [1, 1, 1] : tensor<2x24x96xf32> to tensor<2x24x32xf32>
    %extracted_slice_45 = tensor.extract_slice %expanded_44[0, 0, 32] [2, 24, 32] [1, 1, 1] : tensor<2x24x96xf32> to tensor<2x24x32xf32>
    %extracted_slice_46 = tensor.extract_slice %expanded_44[0, 0, 64] [2, 24, 32] [1, 1, 1] : tensor<2x24x96xf32> to tensor<2x24x32xf32>
    %expanded_47 = tensor.expand_shape %extracted_slice_45 [[0], [1], [2, 3]] output_shape [2, 24, 4, 8] : tensor<2x24x32xf32> into tensor<2x24x4x8xf32>
    %expanded_48 = tensor.expand_shape %extracted_slice_46 [[0], [1], [2, 3]] output_shape [2, 24, 4, 8] : tensor<2x24x32xf32> into tensor<2x24x4x8xf32>
    %46 = tensor.empty() : tensor<2x4x24x8xf32>
    %transposed = linalg.transpose ins(%expanded_48 : tensor<2x24x4x8xf32>) outs(%46 : tensor<2x4x24x8xf32>) permutation = [0, 2, 1, 3] 
    %expanded_49 = tensor.expand_shape %extracted_slice [[0], [1], [2, 3]] output_shape [2, 24, 4, 8] : tensor<2x24x32xf32> into tensor<2x24x4x8xf32>
    %transposed_50 = linalg.transpose ins(%expanded_49 : tensor<2x24x4x8xf32>) outs(%46 : tensor<2x4x24x8xf32>) permutation = [0, 2, 1, 3] 
    %47 = tensor.empty() : tensor<2x4x8x24xf32>
    %transposed_51 = linalg.transpose ins(%expanded_47 : tensor<2x24x4x8xf32>) outs(%47 : tensor<2x4x8x24xf32>) permutation = [0, 2, 3, 1] 
    %collapsed_52 = tensor.collapse_shape %transposed_50 [[0, 1], [2], [3]] : tensor<2x4x24x8xf32> into tensor<8x24x8xf32>
    %collapsed_53 = tensor.collapse_shape %transposed_51 [[0, 1], [2], [3]] : tensor<2x4x8x24xf32> into tensor<8x8x24xf32>
    %48 = tensor.empty() : tensor<8x24x24xf32>
    %49 = linalg.fill ins(%cst_0 : f32) outs(%48 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %50 = linalg.batch_matmul ins(%collapsed_52, %collapsed_53 : tensor<8x24x8xf32>, tensor<8x8x24xf32>) outs(%49 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %expanded_54 = tensor.expand_shape %50 [[0, 1], [2], [3]] output_shape [2, 4, 24, 24] : tensor<8x24x24xf32> into tensor<2x4x24x24xf32>
    %51 = tensor.empty() : tensor<2x4x24x24xf32>
    %52 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_54 : tensor<2x4x24x24xf32>) outs(%51 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_29 : f64 to f32
      %189 = arith.mulf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x4x24x24xf32>
    %53 = linalg.generic {indexing_maps = [#map7, #map15, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%52, %19 : tensor<2x4x24x24xf32>, tensor<2x1x24x24xf32>) outs(%51 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x4x24x24xf32>
    %54 = tensor.empty() : tensor<2x4x24xi64>
    %55 = linalg.fill ins(%c0_i64 : i64) outs(%54 : tensor<2x4x24xi64>) -> tensor<2x4x24xi64>
    %56 = tensor.empty() : tensor<2x4x24xf32>
    %57 = linalg.fill ins(%cst_1 : f32) outs(%56 : tensor<2x4x24xf32>) -> tensor<2x4x24xf32>
    %58:2 = linalg.generic {indexing_maps = [#map7, #map16, #map16], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%53 : tensor<2x4x24x24xf32>) outs(%57, %55 : tensor<2x4x24xf32>, tensor<2x4x24xi64>) {
    ^bb0(%in: f32, %out: f32, %out_91: i64):
      %188 = linalg.index 3 : index
      %189 = arith.index_cast %188 : index to i64
      %190 = arith.maximumf %in, %out : f32
      %191 = arith.cmpf ogt, %in, %out : f32
      %192 = arith.select %191, %189, %out_91 : i64
      linalg.yield %190, %192 : f32, i64
    } -> (tensor<2x4x24xf32>, tensor<2x4x24xi64>)
    %expanded_55 = tensor.expand_shape %58#0 [[0], [1], [2, 3]] output_shape [2, 4, 24, 1] : tensor<2x4x24xf32> into tensor<2x4x24x1xf32>
    %59 = linalg.generic {indexing_maps = [#map7, #map6, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%53, %expanded_55 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%51 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.subf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x4x24x24xf32>
    %60 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%59 : tensor<2x4x24x24xf32>) outs(%51 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.exp %in : f32
      linalg.yield %188 : f32
    } -> tensor<2x4x24x24xf32>
    %61 = tensor.empty() : tensor<2x4x24x1xf32>
    %62 = linalg.fill ins(%cst_0 : f32) outs(%61 : tensor<2x4x24x1xf32>) -> tensor<2x4x24x1xf32>
    %63 = linalg.generic {indexing_maps = [#map7, #map6], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%60 : tensor<2x4x24x24xf32>) outs(%62 : tensor<2x4x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.addf %in, %out : f32
      linalg.yield %188 : f32
    } -> tensor<2x4x24x1xf32>
    %64 = linalg.generic {indexing_maps = [#map7, #map6, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%60, %63 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%51 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.divf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x4x24x24xf32>
    %collapsed_56 = tensor.collapse_shape %64 [[0, 1], [2], [3]] : tensor<2x4x24x24xf32> into tensor<8x24x24xf32>
    %collapsed_57 = tensor.collapse_shape %transposed [[0, 1], [2], [3]] : tensor<2x4x24x8xf32> into tensor<8x24x8xf32>
    %65 = tensor.empty() : tensor<8x24x8xf32>
    %66 = linalg.fill ins(%cst_0 : f32) outs(%65 : tensor<8x24x8xf32>) -> tensor<8x24x8xf32>
    %67 = linalg.batch_matmul ins(%collapsed_56, %collapsed_57 : tensor<8x24x24xf32>, tensor<8x24x8xf32>) outs(%66 : tensor<8x24x8xf32>) -> tensor<8x24x8xf32>
    %expanded_58 = tensor.expand_shape %67 [[0, 1], [2], [3]] output_shape [2, 4, 24, 8] : tensor<8x24x8xf32> into tensor<2x4x24x8xf32>
    %68 = tensor.empty() : tensor<2x24x4x8xf32>
    %transposed_59 = linalg.transpose ins(%expanded_58 : tensor<2x4x24x8xf32>) outs(%68 : tensor<2x24x4x8xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_60 = tensor.collapse_shape %transposed_59 [[0, 1], [2, 3]] : tensor<2x24x4x8xf32> into tensor<48x32xf32>
    %69 = tensor.empty() : tensor<48x32xf32>
    %70 = linalg.fill ins(%cst_0 : f32) outs(%69 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %71 = linalg.matmul ins(%collapsed_60, %cst_28 : tensor<48x32xf32>, tensor<32x32xf32>) outs(%70 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %72 = linalg.generic {indexing_maps = [#map14, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_27 : tensor<32xf32>) outs(%69 : tensor<48x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<48x32xf32>
    %73 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%71, %72 : tensor<48x32xf32>, tensor<48x32xf32>) outs(%69 : tensor<48x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<48x32xf32>
    %expanded_61 = tensor.expand_shape %73 [[0, 1], [2]] output_shape [2, 24, 32] : tensor<48x32xf32> into tensor<2x24x32xf32>
    %74 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_61, %6 : tensor<2x24x32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %75 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%74 : tensor<2x24x32xf32>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f32, %out: f64):
      %188 = arith.extf %in : f32 to f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %76 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%75 : tensor<2x24x32xf64>) outs(%23 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.addf %in, %out : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %77 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%76 : tensor<2x24x1xf64>) outs(%22 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.divf %in, %cst_37 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %78 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%75, %77 : tensor<2x24x32xf64>, tensor<2x24x1xf64>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f64, %in_91: f64, %out: f64):
      %188 = arith.subf %in, %in_91 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %79 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%78, %78 : tensor<2x24x32xf64>, tensor<2x24x32xf64>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f64, %in_91: f64, %out: f64):
      %188 = arith.mulf %in, %in_91 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %80 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%79 : tensor<2x24x32xf64>) outs(%23 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.addf %in, %out : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %81 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%80 : tensor<2x24x1xf64>) outs(%22 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.divf %in, %cst_37 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %82 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%81 : tensor<2x24x1xf64>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %188 = arith.truncf %in : f64 to f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %83 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%74 : tensor<2x24x32xf32>) outs(%32 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.addf %in, %out : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %84 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%83 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.divf %in, %cst_38 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %85 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%82 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_34 : f64 to f32
      %189 = arith.addf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x24x1xf32>
    %86 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%85 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.rsqrt %in : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %87 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%74, %84 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.subf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %88 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87, %86 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %89 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%88, %cst_26 : tensor<2x24x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %90 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%89, %cst_25 : tensor<2x24x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %collapsed_62 = tensor.collapse_shape %90 [[0, 1], [2]] : tensor<2x24x32xf32> into tensor<48x32xf32>
    %91 = tensor.empty() : tensor<48x8xf32>
    %92 = linalg.fill ins(%cst_0 : f32) outs(%91 : tensor<48x8xf32>) -> tensor<48x8xf32>
    %93 = linalg.matmul ins(%collapsed_62, %cst_24 : tensor<48x32xf32>, tensor<32x8xf32>) outs(%92 : tensor<48x8xf32>) -> tensor<48x8xf32>
    %94 = linalg.generic {indexing_maps = [#map14, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_23 : tensor<8xf32>) outs(%91 : tensor<48x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<48x8xf32>
    %95 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%93, %94 : tensor<48x8xf32>, tensor<48x8xf32>) outs(%91 : tensor<48x8xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<48x8xf32>
    %expanded_63 = tensor.expand_shape %95 [[0, 1], [2]] output_shape [2, 24, 8] : tensor<48x8xf32> into tensor<2x24x8xf32>
    %96 = tensor.empty() : tensor<2x24x8xf32>
    %97 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_63 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.mulf %in, %cst_39 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %98 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_63 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.fpowi %in, %c3_i64 : f32, i64
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %99 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%98 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_22 : f64 to f32
      %189 = arith.mulf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x24x8xf32>
    %100 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_63, %99 : tensor<2x24x8xf32>, tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %101 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%100 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_21 : f64 to f32
      %189 = arith.mulf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x24x8xf32>
    %102 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%101 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.tanh %in : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %103 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%102 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.addf %in, %cst_40 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %104 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%97, %103 : tensor<2x24x8xf32>, tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %collapsed_64 = tensor.collapse_shape %104 [[0, 1], [2]] : tensor<2x24x8xf32> into tensor<48x8xf32>
    %105 = linalg.matmul ins(%collapsed_64, %cst_20 : tensor<48x8xf32>, tensor<8x32xf32>) outs(%70 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %106 = linalg.generic {indexing_maps = [#map14, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_19 : tensor<32xf32>) outs(%69 : tensor<48x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<48x32xf32>
    %107 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%105, %106 : tensor<48x32xf32>, tensor<48x32xf32>) outs(%69 : tensor<48x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<48x32xf32>
    %expanded_65 = tensor.expand_shape %107 [[0, 1], [2]] output_shape [2, 24, 32] : tensor<48x32xf32> into tensor<2x24x32xf32>
    %108 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%74, %expanded_65 : tensor<2x24x32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %109 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%108 : tensor<2x24x32xf32>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f32, %out: f64):
      %188 = arith.extf %in : f32 to f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %110 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%109 : tensor<2x24x32xf64>) outs(%23 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.addf %in, %out : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %111 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%110 : tensor<2x24x1xf64>) outs(%22 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.divf %in, %cst_37 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %112 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%109, %111 : tensor<2x24x32xf64>, tensor<2x24x1xf64>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f64, %in_91: f64, %out: f64):
      %188 = arith.subf %in, %in_91 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %113 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%112, %112 : tensor<2x24x32xf64>, tensor<2x24x32xf64>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f64, %in_91: f64, %out: f64):
      %188 = arith.mulf %in, %in_91 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %114 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%113 : tensor<2x24x32xf64>) outs(%23 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.addf %in, %out : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %115 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%114 : tensor<2x24x1xf64>) outs(%22 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.divf %in, %cst_37 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %116 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%115 : tensor<2x24x1xf64>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %188 = arith.truncf %in : f64 to f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %117 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%108 : tensor<2x24x32xf32>) outs(%32 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.addf %in, %out : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %118 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%117 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.divf %in, %cst_38 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %119 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%116 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_34 : f64 to f32
      %189 = arith.addf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x24x1xf32>
    %120 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%119 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.rsqrt %in : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %121 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%108, %118 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.subf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %122 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%121, %120 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %123 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%122, %cst_18 : tensor<2x24x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %124 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%123, %cst_17 : tensor<2x24x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %collapsed_66 = tensor.collapse_shape %124 [[0, 1], [2]] : tensor<2x24x32xf32> into tensor<48x32xf32>
    %125 = linalg.matmul ins(%collapsed_66, %cst_16 : tensor<48x32xf32>, tensor<32x96xf32>) outs(%42 : tensor<48x96xf32>) -> tensor<48x96xf32>
    %126 = linalg.generic {indexing_maps = [#map14, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_15 : tensor<96xf32>) outs(%41 : tensor<48x96xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<48x96xf32>
    %127 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%125, %126 : tensor<48x96xf32>, tensor<48x96xf32>) outs(%41 : tensor<48x96xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<48x96xf32>
    %expanded_67 = tensor.expand_shape %127 [[0, 1], [2]] output_shape [2, 24, 96] : tensor<48x96xf32> into tensor<2x24x96xf32>
    %extracted_slice_68 = tensor.extract_slice %expanded_67[0, 0, 0] [2, 24, 32] [1, 1, 1] : tensor<2x24x96xf32> to tensor<2x24x32xf32>
    %extracted_slice_69 = tensor.extract_slice %expanded_67[0, 0, 32] [2, 24, 32] [1, 1, 1] : tensor<2x24x96xf32> to tensor<2x24x32xf32>
    %extracted_slice_70 = tensor.extract_slice %expanded_67[0, 0, 64] [2, 24, 32] [1, 1, 1] : tensor<2x24x96xf32> to tensor<2x24x32xf32>
    %expanded_71 = tensor.expand_shape %extracted_slice_69 [[0], [1], [2, 3]] output_shape [2, 24, 4, 8] : tensor<2x24x32xf32> into tensor<2x24x4x8xf32>
    %expanded_72 = tensor.expand_shape %extracted_slice_70 [[0], [1], [2, 3]] output_shape [2, 24, 4, 8] : tensor<2x24x32xf32> into tensor<2x24x4x8xf32>
    %transposed_73 = linalg.transpose ins(%expanded_72 : tensor<2x24x4x8xf32>) outs(%46 : tensor<2x4x24x8xf32>) permutation = [0, 2, 1, 3] 
    %expanded_74 = tensor.expand_shape %extracted_slice_68 [[0], [1], [2, 3]] output_shape [2, 24, 4, 8] : tensor<2x24x32xf32> into tensor<2x24x4x8xf32>
    %transposed_75 = linalg.transpose ins(%expanded_74 : tensor<2x24x4x8xf32>) outs(%46 : tensor<2x4x24x8xf32>) permutation = [0, 2, 1, 3] 
    %transposed_76 = linalg.transpose ins(%expanded_71 : tensor<2x24x4x8xf32>) outs(%47 : tensor<2x4x8x24xf32>) permutation = [0, 2, 3, 1] 
    %collapsed_77 = tensor.collapse_shape %transposed_75 [[0, 1], [2], [3]] : tensor<2x4x24x8xf32> into tensor<8x24x8xf32>
    %collapsed_78 = tensor.collapse_shape %transposed_76 [[0, 1], [2], [3]] : tensor<2x4x8x24xf32> into tensor<8x8x24xf32>
    %128 = linalg.batch_matmul ins(%collapsed_77, %collapsed_78 : tensor<8x24x8xf32>, tensor<8x8x24xf32>) outs(%49 : tensor<8x24x24xf32>) -> tensor<8x24x24xf32>
    %expanded_79 = tensor.expand_shape %128 [[0, 1], [2], [3]] output_shape [2, 4, 24, 24] : tensor<8x24x24xf32> into tensor<2x4x24x24xf32>
    %129 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_79 : tensor<2x4x24x24xf32>) outs(%51 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_29 : f64 to f32
      %189 = arith.mulf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x4x24x24xf32>
    %130 = linalg.generic {indexing_maps = [#map7, #map15, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%129, %19 : tensor<2x4x24x24xf32>, tensor<2x1x24x24xf32>) outs(%51 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x4x24x24xf32>
    %131:2 = linalg.generic {indexing_maps = [#map7, #map16, #map16], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%130 : tensor<2x4x24x24xf32>) outs(%57, %55 : tensor<2x4x24xf32>, tensor<2x4x24xi64>) {
    ^bb0(%in: f32, %out: f32, %out_91: i64):
      %188 = linalg.index 3 : index
      %189 = arith.index_cast %188 : index to i64
      %190 = arith.maximumf %in, %out : f32
      %191 = arith.cmpf ogt, %in, %out : f32
      %192 = arith.select %191, %189, %out_91 : i64
      linalg.yield %190, %192 : f32, i64
    } -> (tensor<2x4x24xf32>, tensor<2x4x24xi64>)
    %expanded_80 = tensor.expand_shape %131#0 [[0], [1], [2, 3]] output_shape [2, 4, 24, 1] : tensor<2x4x24xf32> into tensor<2x4x24x1xf32>
    %132 = linalg.generic {indexing_maps = [#map7, #map6, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%130, %expanded_80 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%51 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.subf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x4x24x24xf32>
    %133 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%132 : tensor<2x4x24x24xf32>) outs(%51 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.exp %in : f32
      linalg.yield %188 : f32
    } -> tensor<2x4x24x24xf32>
    %134 = linalg.generic {indexing_maps = [#map7, #map6], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%133 : tensor<2x4x24x24xf32>) outs(%62 : tensor<2x4x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.addf %in, %out : f32
      linalg.yield %188 : f32
    } -> tensor<2x4x24x1xf32>
    %135 = linalg.generic {indexing_maps = [#map7, #map6, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%133, %134 : tensor<2x4x24x24xf32>, tensor<2x4x24x1xf32>) outs(%51 : tensor<2x4x24x24xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.divf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x4x24x24xf32>
    %collapsed_81 = tensor.collapse_shape %135 [[0, 1], [2], [3]] : tensor<2x4x24x24xf32> into tensor<8x24x24xf32>
    %collapsed_82 = tensor.collapse_shape %transposed_73 [[0, 1], [2], [3]] : tensor<2x4x24x8xf32> into tensor<8x24x8xf32>
    %136 = linalg.batch_matmul ins(%collapsed_81, %collapsed_82 : tensor<8x24x24xf32>, tensor<8x24x8xf32>) outs(%66 : tensor<8x24x8xf32>) -> tensor<8x24x8xf32>
    %expanded_83 = tensor.expand_shape %136 [[0, 1], [2], [3]] output_shape [2, 4, 24, 8] : tensor<8x24x8xf32> into tensor<2x4x24x8xf32>
    %transposed_84 = linalg.transpose ins(%expanded_83 : tensor<2x4x24x8xf32>) outs(%68 : tensor<2x24x4x8xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_85 = tensor.collapse_shape %transposed_84 [[0, 1], [2, 3]] : tensor<2x24x4x8xf32> into tensor<48x32xf32>
    %137 = linalg.matmul ins(%collapsed_85, %cst_14 : tensor<48x32xf32>, tensor<32x32xf32>) outs(%70 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %138 = linalg.generic {indexing_maps = [#map14, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_13 : tensor<32xf32>) outs(%69 : tensor<48x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<48x32xf32>
    %139 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%137, %138 : tensor<48x32xf32>, tensor<48x32xf32>) outs(%69 : tensor<48x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<48x32xf32>
    %expanded_86 = tensor.expand_shape %139 [[0, 1], [2]] output_shape [2, 24, 32] : tensor<48x32xf32> into tensor<2x24x32xf32>
    %140 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_86, %108 : tensor<2x24x32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %141 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%140 : tensor<2x24x32xf32>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f32, %out: f64):
      %188 = arith.extf %in : f32 to f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %142 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%141 : tensor<2x24x32xf64>) outs(%23 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.addf %in, %out : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %143 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%142 : tensor<2x24x1xf64>) outs(%22 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.divf %in, %cst_37 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %144 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%141, %143 : tensor<2x24x32xf64>, tensor<2x24x1xf64>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f64, %in_91: f64, %out: f64):
      %188 = arith.subf %in, %in_91 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %145 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%144, %144 : tensor<2x24x32xf64>, tensor<2x24x32xf64>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f64, %in_91: f64, %out: f64):
      %188 = arith.mulf %in, %in_91 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %146 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%145 : tensor<2x24x32xf64>) outs(%23 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.addf %in, %out : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %147 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%146 : tensor<2x24x1xf64>) outs(%22 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.divf %in, %cst_37 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %148 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%147 : tensor<2x24x1xf64>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %188 = arith.truncf %in : f64 to f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %149 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%140 : tensor<2x24x32xf32>) outs(%32 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.addf %in, %out : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %150 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%149 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.divf %in, %cst_38 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %151 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%148 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_34 : f64 to f32
      %189 = arith.addf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x24x1xf32>
    %152 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%151 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.rsqrt %in : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %153 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%140, %150 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.subf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %154 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%153, %152 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %155 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%154, %cst_12 : tensor<2x24x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %156 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%155, %cst_11 : tensor<2x24x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %collapsed_87 = tensor.collapse_shape %156 [[0, 1], [2]] : tensor<2x24x32xf32> into tensor<48x32xf32>
    %157 = linalg.matmul ins(%collapsed_87, %cst_10 : tensor<48x32xf32>, tensor<32x8xf32>) outs(%92 : tensor<48x8xf32>) -> tensor<48x8xf32>
    %158 = linalg.generic {indexing_maps = [#map14, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_9 : tensor<8xf32>) outs(%91 : tensor<48x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<48x8xf32>
    %159 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%157, %158 : tensor<48x8xf32>, tensor<48x8xf32>) outs(%91 : tensor<48x8xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<48x8xf32>
    %expanded_88 = tensor.expand_shape %159 [[0, 1], [2]] output_shape [2, 24, 8] : tensor<48x8xf32> into tensor<2x24x8xf32>
    %160 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_88 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.mulf %in, %cst_39 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %161 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_88 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.fpowi %in, %c3_i64 : f32, i64
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %162 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%161 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_22 : f64 to f32
      %189 = arith.mulf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x24x8xf32>
    %163 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_88, %162 : tensor<2x24x8xf32>, tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %164 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%163 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_21 : f64 to f32
      %189 = arith.mulf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x24x8xf32>
    %165 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%164 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.tanh %in : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %166 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%165 : tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.addf %in, %cst_40 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %167 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%160, %166 : tensor<2x24x8xf32>, tensor<2x24x8xf32>) outs(%96 : tensor<2x24x8xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x8xf32>
    %collapsed_89 = tensor.collapse_shape %167 [[0, 1], [2]] : tensor<2x24x8xf32> into tensor<48x8xf32>
    %168 = linalg.matmul ins(%collapsed_89, %cst_8 : tensor<48x8xf32>, tensor<8x32xf32>) outs(%70 : tensor<48x32xf32>) -> tensor<48x32xf32>
    %169 = linalg.generic {indexing_maps = [#map14, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_7 : tensor<32xf32>) outs(%69 : tensor<48x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<48x32xf32>
    %170 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%168, %169 : tensor<48x32xf32>, tensor<48x32xf32>) outs(%69 : tensor<48x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<48x32xf32>
    %expanded_90 = tensor.expand_shape %170 [[0, 1], [2]] output_shape [2, 24, 32] : tensor<48x32xf32> into tensor<2x24x32xf32>
    %171 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%140, %expanded_90 : tensor<2x24x32xf32>, tensor<2x24x32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %172 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%171 : tensor<2x24x32xf32>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f32, %out: f64):
      %188 = arith.extf %in : f32 to f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %173 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%172 : tensor<2x24x32xf64>) outs(%23 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.addf %in, %out : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %174 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%173 : tensor<2x24x1xf64>) outs(%22 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.divf %in, %cst_37 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %175 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%172, %174 : tensor<2x24x32xf64>, tensor<2x24x1xf64>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f64, %in_91: f64, %out: f64):
      %188 = arith.subf %in, %in_91 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %176 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%175, %175 : tensor<2x24x32xf64>, tensor<2x24x32xf64>) outs(%20 : tensor<2x24x32xf64>) {
    ^bb0(%in: f64, %in_91: f64, %out: f64):
      %188 = arith.mulf %in, %in_91 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x32xf64>
    %177 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%176 : tensor<2x24x32xf64>) outs(%23 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.addf %in, %out : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %178 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%177 : tensor<2x24x1xf64>) outs(%22 : tensor<2x24x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %188 = arith.divf %in, %cst_37 : f64
      linalg.yield %188 : f64
    } -> tensor<2x24x1xf64>
    %179 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%178 : tensor<2x24x1xf64>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %188 = arith.truncf %in : f64 to f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %180 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%171 : tensor<2x24x32xf32>) outs(%32 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.addf %in, %out : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %181 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%180 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.divf %in, %cst_38 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %182 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%179 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = arith.truncf %cst_34 : f64 to f32
      %189 = arith.addf %in, %188 : f32
      linalg.yield %189 : f32
    } -> tensor<2x24x1xf32>
    %183 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%182 : tensor<2x24x1xf32>) outs(%30 : tensor<2x24x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %188 = math.rsqrt %in : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x1xf32>
    %184 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%171, %181 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.subf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %185 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%184, %183 : tensor<2x24x32xf32>, tensor<2x24x1xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %186 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%185, %cst_6 : tensor<2x24x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.mulf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    %187 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%186, %cst_5 : tensor<2x24x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x24x32xf32>) {
    ^bb0(%in: f32, %in_91: f32, %out: f32):
      %188 = arith.addf %in, %in_91 : f32
      linalg.yield %188 : f32
    } -> tensor<2x24x32xf32>
    return %187 : tensor<2x24x32xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_32_torch.float32_13: "0x040000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_torch.float32_12: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_32_torch.float32_11: "0x040000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_8_32_torch.float32_1: "0x04000000FB5695BCD7263EBD6B29D9BD4EAD973B4D853CBD7D256EBEB21C2A3D3FCD8DBDE948A23D2DBBBCBDEAB7DB3DC3A7853D8395C1BD2BB14FBEA7FEEDBD1019FB3B27D491BDF1A0A93D57C02E3E68DAB7BD4894D13D78375CBD7D39E3BCEE24BABD2A091CBE0B3F34BD65EB683DB39481BD573962BEFB58AC3D8F81BC3C93C5A8BDAE74163EBB78563E2EF040BE2A90CDBDC384F7BD8507AABCEDC77EBD629F923D9A6BF33D93F0EBBB15A1F7BD774394BDE1BF013E75CE9E3D5318043D7B5247BEFB314FBD75B999BCC59E1EBD9DE55D3A134B0FBE488DE33D76363F3E32F8E63D2FF9C13CC6FF8F3DDF8E723CB3830FBEBF98A3BD2860593C5BA6103E0FC1B6BDA72CBD3D526C3CBD546EBA3DED66E4BD111F0B3D9518DFBDD8F649BCD2B3F43C569A8DBC62B7203CBBF97B3D157BFCBD7F2E413CF7AE35BD2E253F3CBA8F03BEE993153E9DA9713DE765523EDD020ABDF777103EE0C2A53C045EC13D3EA518BE6366C63D0AF6893DD75944BDF97403BEAD2C123E28C080BDF2070A3EA76E88BDC30671BC9AE0A03D8F98983C98D73C3DFB4EFDBD3B70F1BD543A843DAD0DF73D336D68BC9B50F53BE72B09BE40EAB03D9648C33DDAA57C3D8AC2E53D14B6A43D8B85AF3DCB41B4BB92F3C3BCEF22C1BDF60816BD2007BCBC25C516BDCEE6AC3DF307673E4E86BBBD12FE17BE8B608B3CDA0489BCDDFB813DCD8C283EC73E943D3C894A3DFFB554BE1BD8053E48C931BECB613B3CF02FE33D6266F33D2972343D666294BCB3BA13BD91ED3EBD18ED183E56DECBBD42D0DDBC0B01D0BCC2A61DBCB5DB1F3E1212E5BDE97B8C3D00F8703D2589F33D815485BDC47423BE74F2223D592B8A3D0DA5A4BCD3C2B43D9B282CBCE37903BEED56863DF7DE06BE3AF5E1BC75DFDEBCA83D673C27D5743CF3C60DBDA6B28C3DE3E887BAFEBC153DD2EC3CBEF6279FBCD2AF52BEE68226BE7A493C3E813BA93DAB1AEF3C336D0B3D698F33BE9137B63D9B92D53B0FE727BE6BB5273D46731D3DC5CA0A3DEB372EBE9F5981BE2B90F8BDAEEE243C09BAC53C5ACF4E3DF9D58D3DAE7D32BE6A724D3D97C28ABE24C73F3D83927D3DAFC3B43D7A839F3DB1100F3E0756683CBF568D3DC498833D8B2BA5BC24C824BD93C0823DD9E2823DD94D953DB0717B3CF62840BE8DC7E1BD1F28973CA64C3D3E68F699BD6212723DCC35A23DD86EE4BBBAFF75BB6D78E6BD3AB9D73A993893BD2DE8F83D2343EA3C2D9136BEDD8F533EB010A3BD8799DC3D33B3273EEEAA433D86D889BD4F96A8BDAB205F3DE8D425BE3753DD3DA6E0C0BD176DC7BDD0785D3EDF4732BED9460FBE274F1FBEF1CF9FBC21A63A3EEF9114BDB3DA88BD333D403E6581843D978E31BEADEDCABD5E4508BE7A2361BD9B34E1BD153619BE14C729BE48AEB03C5F69FDBCA3DABBBD435794BE49B8B3BD5352153E",
      torch_tensor_8_torch.float32_1: "0x040000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_8_torch.float32_1: "0x04000000D3B5CEBEC3CA5C3EBA21343E6FBBA23DADCEC4BDE2A869BE5FA0F63B9B9D813C96720A3E2D1E743D0AFA84BD5B71453D971C98BEAF72933E7356053E26BC973E3FA183BE4C858F3DA09D833E9933093E2D6EE53DA043293E1D86FF3CEF82DCBE19D889BD32603F3E15CC3EBD858A21BEB6B1C23DEE2A223E0897BCBD628BBA3D66D2003E2F5B1F3C3A518C3EC857223EF8C953BEA3981BBE2EBB8BBE4483A5BDCD0047BD78CAF7BEFA5B763DAF7DE5BEE288673EEFF1943C179F1E3E330B5FBD080E503EDBCA2EBE2BD3CF3D739BC33D3BA12EBDD3EFE83E62D4693E60C63DBE6D0E1DBE530A0EBC3BBC61BD7206A93EB8174F3CEC04873EA008D1BE65550ABE37ED913EB354C1BE01968C3E0702733E02F727BE6B1C083EC46D08BFDAF0F53EC90DA3BE60997F3E0B234EBE8314903D3885CFBDB55477BE253E4E3D65F0F6BEAB0A4C3E2DABA33E580CB33A38928D3E21958F3EFB2606BE5A97D03D5ACA403EE8047BBD33D857BE6845023D8D3B3E3EF54361BC4335ACBE278A25BE93A1243DA593773E732FF8BB2A9810BDCBA91FBEDA99F6BDE4C1B23D80BBEC3D320E653EF0195C3E101B4F3DF8674E3E98A9F23DEA418ABD77CDAF3D6EDDA7BCAB0DE73B5193A33EC12F3FBDCA604DBECA04EABD8127CBBE560236BD4D971DBD2FF3BD3D3D66243DE099D4BCABF00CBDB36E3FBE7998883E4A9374BDB8CD02BED2BD53BEEE88AC3CCF69D8BE83A17E3E65AA9DBD63718EBE2B3097BDC3D2A2BEA5FB6E3DDD09A5BE0FBA33BD9876903E57364D3EDF218A3E3837883EB8C28E3CEAD5B23D423DB83E6FC9AA3D1760363E91CA443EE1ACCBBD41DF373A2C902B3E5CE2943D1426AB3DE79432BEE0861DBE5B6E7C3ED66B953E616F02BD787612BD968614BD97C182BE8CAA2EBDCAF70B3EBB50A43E5A876C3DBF41123EC5B2F3BB924C7CBC20F084BEF9F5803DB7A30C3D359E8C3E1DCA01BD8F3EAFBD0722BDBD07AEBBBD1A8653BD52732D3E338467BEE112943E7EF3C63DB7325FBE0507FFBD67BD8CBDA729FEBDB7872B3D9CB40EBD5FACCEBDBFFC593E29E2333E3B52A33D19C2233E6AD3873D91AC093EDBE78EBE87A41CBED89E983E539DF43DC980CABD3FFA053BCF0FB4BE5A93753EE3C0F73E171FED3D1395543DC54F85BE0FD3D03DF0E3B53C9AC3D73C0BC426BE27651C3E810A3ABE9BBE98BD15DA97BEFF3C923D329276BEE3916BBDBA864BBEADE3333E8591D23D50B3203E547DA5BD5B273FBE4738963DAF240E3E37B2233D1B4FA4BE5FE7DCBD75B724BEE2DC2EBE5A83D3BD8F00A03D50FAD2BD8B400F3E5DCC0DBEBD251EBE5A473E3E50B6DA3D4D48CC3B53BE96BE097137BC98CAF1BB97C80B3EF25F89BA8B5AB53B95E113BE4B95043DAB5B10BEFA04693EE866303B95F5FB3DBEDE263E3FE765BE633028BC63B085BEA9A81EBE",
      torch_tensor_32_torch.float32_10: "0x040000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_torch.float32_9: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_32_torch.float32_8: "0x040000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_32_torch.float32_1: "0x04000000B010853EED420FBD9A16263ED835FF3DCF3D76BC375E7C3D3AF2153DA7F59DBD4DEE99BD3B81D6BCAA44033E33E983BDA6CE8A3D9B0115BE5A9FF0BD8DE24E3DC572603DE45194BD7EE9463E3D15BA3DCADE84BDD6E0483E439739BDB0FD943D5D467CBE93EEB6BDD35B4DBC63531ABEC4CA90BCF2508FBC3B93AF3DBE699B3D17E826BDF84711BB5201E43D468F9FBDA10436BD3B34D0BD66908A3DC3B2B03D05C4993D7B498B3D17FFDDBB807F14BD37F17C3CDB1E863DDE9B29BD36D89F3D74D910BED7F1AE3EAEAC05BACBCA933DAD83E0BDA87541BEF26DB0BD2D785B3E9CDD113E023E923CCDCFB5BDDD1A20BC82AEEC3DE7D5143E245993BD924A90BD73905FBECD24E33CC5DE3D3EF0C17539EB4B72BDCD12903D552D123EBAA068BDD3FFD7BD68757F3D53B3973D17C1A23D03B7963D5AC7EE3DDB72103E4D5B263D03FEE13D8FCABC3D092A9D3DD2C7D1BCCD32A43B6352813DEE7620BD2F5D383EF2D8953D0A1CD7BC6736DF3D23E09EBD5DDBFABCAEABA03DDB9AB1BBDF4BB3BCA013E83DBE2D01BC0F59053E236320BECDC69EBD1A301F3D53816DBD792D24BE9B5B97BE95D5023D277D0EBD474FE2BD281C003D33C222BE050F77BD3A2E073E82B583BD597C153E7012F3BA90A32D3D6FA8B4BD09B9903DD568043DD777B23D873675BD6E40223E43E496BD6B22E8BC3BD8123D0F5C52BC01AF10BE39CDB13DE078D9BD66F903BD35AE053E2248FDBD23DB14BD3462883E10EA693DA168A23A9C4B8C3CD1E9A0BD9D0CBABCF88104BEE619CABC37AB0D3EFA551E3D8F4D17BD4E43283D210100BDDFC4063EA9B3C7BCFA83253DF7B9003EF1BA0CBE2FF9263ED76B2A3D18BF95BDA2BA73BDE4C714BD7D6B1ABE58528B3DCB9D0EBEA7A8E8BC85FF62BCB2CC223D3A6A733BAD488DBC8B90BDBD0BD212BE4F4583BCFB52023D4B5BBF3D0BA71FBEF19F1C3E2187063E3CEB16BE4C2BB9BC565A9D3C039AD23DAA766F3C83F823BE469FAFBD9B53C8BBA07C103D7B1B97BD25D9323DBF475BBE5771F53DB79B783D1BA4A73DFE9FAA3D786755BCB3715E3C9B9B873D6DF2003E0F720B3E62966FBDC12383BC23B5023D8261DBBD4B8AA63D3A53D0BD4CC316BE3E4A2B3E352EA8BD98EFC8BC00426E3D38BDD3BCF85D05BECD8F99BDF20B593DD2196B3DF28D883D8CFFBFBD2BEB543E1EE4943D4D1D3D3E5929C33C8B82BDBCFC48293E2F2464BECD8C69BDB2E27CBD622B51BD6267D9BD4A67123D1A4AF03CBBAD77BD1881483ECE0E97BDCF31A4BBCAE4F6BDBE0E983D234EA23C334267BD3A7DACBD99D5493C1AB683BDA844DC3CF567E7BD2BE10E3EFFFE783E0F13863DA1B1C4BD083088BC1FA339BE015D163E7D1CD93B74DB083E5C1384BE52CA993DB502933D48A3C9BDC1DE0EBD1F9C633DAB5CC43D9A8E39BDD7976B3D9B99AFBBE79F173EFB21053D683BE0BC70DAF13D6D02533C5A5D82BC5725F0BD0D6BDFBD8B1FBE3D4A00A43D77C507BE7AE31A3E271E513D7B35133E99F212BD5280E7BC57C396BD17CDF53DB6CD85BE7AE49FBD64D29ABD67D5653DCAFBA93D9F5A113E7E204BBD9ACBA13C98D05FBC4DFB573D202EDF3DBCAB90BC31A2ACBDBBA51E3EEFA9973D21210DBE3D6E0B3DE203E0BD4F44983CEB998D3DA3C5F83DB8ECE8BDB3AA323E03A2903C942E26BB572D04BE601864BD68DB743D84CB46BD1827F03CCE8810BE8FB657BB3165223E6EF63DBDA35EBD3DE4F4803EFB2EA9BDDC0F16BDDC3722BD2EB70EBC70C1003E651BF63DF086103D433905BD393935BE9F49F83D5F835ABE3D43CDBD93D0CBBC402286BD4DBD6ABE8FF3F83CBB0E03BE5B4F683C6CFAA73D41E604BE85F7CDBC06453FBD7D09B43C3A518E3DAFBC813D033AF83D277014BE3B6F393D280ED8BC788537BE0F319ABD757CEABDA53D0FBCBE1C1FBDF0ECFBBD5B62C63D542B14BD6A0C4BBDD7B4373C5DC901BE502F4F3CE7B9213E8F37D93C4D4082BE7461873D2EC69ABA10B068BD76AB16BECA55063E8724233E1763953D85B9F93BFFF053BDBFCE96BDD354E73D9889EF3D2F532FBEF8416BBDDDEDD93D9DDA923D7B74453DFF401D3EF75A253E1FCFB53DA87D17BE8D4738BB072B37BE1816EFBDAC1C2CBE02AF9C3DED5E85BC0002C53A0B783CBDA2C6DB3D43B7403BBE208EBDE49A4B3DAE49A7BDA8A0183E40C02F3ECA9BF3BD9A1B8A3D0291D5BD88F580BE6BA6333DA209B0BDA71AED3D774100BED29B98BD35F0333EA087C33D3518EF3D6B85533DF00506BD73206EBEB7C5A63CA5ED463D8EC33A3DC5C9013E0A19BABDCB86893D4B10D2BDBF61AB3DCD507B3DE8E9A1BD5F72B03DFA8FAFBD097218BE38BC3EBEFBB559BECDBFE6BDF7FEF0BDC8FA0DBDCCEBA5BD6A4B573D9AC7043E86C7B9BC9AB61ABE8D37DE3D6F76F3BD6D29F7BC6DD25E3DCEB1AE3D290E11BD95AC663D5006C83DBFACD23DA7EA2CBD8737E73DF2EDE4BD5BBB01BEB5134ABDC5428E3D40E5FFBC46960C3DDBEB5EBD93EBFDBBF4C4073E531438BD802A4ABDC539C73C9B6674BD9B1C14BEC68416BE93A8B5BDA07031BD5598D43D16CFAFBD8D238F3CA4E1833EA76884BD6093D4BC5AA00DBD9B0A5BBED32841BBABB5A73D2A9ED63DBB06DDBDF94409BE27C9CD3D1BFE3E3E35D0EA3D9FCE9C3CEF9CFBBD7D38D63DEDB9F1BD03E4F1BD14733ABEB0E48DBBCDCBF7BD7A49ACBD5DD8FE3C7F09E53C8349A33DBDC870BCF7C215BD0CA5AD3DB9A3A4BD0D54493D7292523D5425B0BB35A677BE2E8B09BD9DAF7B3C6689A03DF2E7B53D28CD51BE814E043E2D4F613EFE16153E699A413EA13F23BEB383EDBD2514733DC3EFE7BD08533A3D8E64A8BDDD36A13D28392A3E5B92F5BD24D200BECBA8D7BD732D74BEAD7908BC67FD7BB92595A1BCD7712D3EEA9D62BD23959ABDA30517BDEDEE233D786631BCA0D24B3DFFCB00BDC66F01BE43CF3F3D20125A3B0ABCABBDFFF5BD3DE742853DEC031B3C730AE23D8FEF343D1FA2333D4CB32B3CABB8ECBC8E85A1BA006A813D5B7DB5BC308A4A3DF0F9973C4B0CCC3DDBDAEA3BD2DE583D2003D23D6522D4BC5557253D563690BD188DFE3C2A04EEBC1CE5BE3D72E4E63D5B17F13C9AFD95BDE0CEEE3A3CE0ADBDA8F1C63D6892D7BA53538F3D622E14BE2F3145BDAB529ABC5385FFBCADE7653C2156893C005E8A3D6F73093EC72915BD55F6F7BD1721F13D8D8DF0BD1A2EC63BE8BB603E55887E3E4152BE3DDB4EF2BCC70B903DEAE3FDBC9358A0BD95C6E2BC2F1547BC86B4273EC0C9FB3C289D253E9F44F53D9E8C12BE5A28DCBDC7FAE3BDD053383E0F4D143EBB464E3EC0440E3ECCC0A6BCC389653D399F94BD93753A3DBAA20CBD4B6537BD04D2243E2A7ED9BDEFC48A3DF63ABABD3AE73F3E7512E0BC829D05BC6FC4123E9FA4E53D4337893D7A18ED3CDAC014BE9916113C1594CB3B0BEE343D9F2715BD43E08A3D5EF7BF3D25BF093CAF33053D9D405ABE09ECBEBCC21C04BE2A7BC5BDC24FEC3B5F921BBD1CE3433C8F2791BDA75C5BBDDAB484BDFC47333D4B4DDABCE7582DBE13C6EE3C54A7C5BC5296EB3D553B19BEE4A1043E8F94B0BD17B794BCD054493D5231533D0B42103BF1404C3E9A275A3CBB39C3BDAA3A923D476BAE3D170BE2BD02A5E63D1808C3BD80DC9ABD8B7DECBD4AFA823BD954B63D9067033D92EA98BDAA083FBE120C7BBE18DF76BEB5C6BCBDCFA50F3DD13C2ABD23EA32BDFDE2BEBD029DFCBD94FABE3DB4FB093E3BFFEC3D7B3B44BDFCC00E3D23FAF63D407117BD11FB08BCE36963BDE74521BE8B5098BD0AE43F3DDFF995BC51800A3E6DAF07BEAF62FCBCF7F38F3B757F43BCAD1CD1BCC51E5BBDC57B943A61552CBDABC314BE17F27ABDA7B2FBBDDD327FBDD7E63ABE986E7FBCF330BDBC1CB8BCBCB34E7B3D4DCBDFBD97F1B8BC55C210BED3E866BD4B9F51BDE0921DBE560DA63B00B250BBB5AF3A3D9A47EA3D13CEA8BDAAF1E7BC6261C83CDE6701BE31949FBC9BC7D93D6296233D3DCE183B8AEFDFBD2094FFBC47AD8BBD7880E13D0AA60A3EDD922E3D62B36B3DA87D59BBDDD0173E47E3CC3DD561E53C9F0028BE8B2C893DC8C0AFBDD04614BD150B59BD0D1FDEBCB83C4BBD3732A7BC68AFFE3B264A973D7D3FACBD7F5ECA3C639CE13CFDF299BDD588703D2F021C3D70D4F2BC35AE513D7C03C4BCD97731BEB824023EAF7A05BECAF5F53D5AD6CCBD3FFC573D5BCACEBC6795FF3CCE8EBA3D5352A7BDE259093D8406A83DF048CF3D5BE24F3C24A110BE34F5C43A0879C9BC893A183E2796C03D52FE463D1A3B3B3D9FA851BD539602BC4262DE3D8BA8E4BC2FFE8B3D0715C43DE3420F3EDF79173CC7DEA83B4E31093EFA2C8BBD9B350C3EE08D79BDBEE909BE98F3CFBD535890BEE21FE6BDF53E9E3DC7AB2DBDAB6DEBBD2F03F4BD950368BD0063543D3095483EABCE98BEA8DFF63DB25EA3BD4F9F47BD272691BDFE2A3D3DDB558A3C6D67DD3D9330203D7BB3B0BDA5739CBC7450493CE1B8B2B966A009BEBB212EBE7BEF643D6A8DBC3DC0385ABDEC049B3E0FB065BD0A360E3E7B9F653E9C0019BE6B5832BDDF9B13BEB2E3F73D5DC2A5BDB3734BBED91A8E3DF3873CBD872B89BDCB39C5BD23496FBE30B3833D054FB1BC69D8313DDF573C3EFAAE30BE1FAAD43D151F71BC729942BB45CA56BCAF1D613D9066703E9232573DB22B85BD0F72C13C712DACBD0FF9B3BDF339A13D08F5D03B83B05ABD651D103E1A7C88BD6767103DEC25123D5B1A1EBEFB20463D3BBEB9BD07FD9CBC730EB73DBDAF7E3D1F0DB7BCC4520CBE300EDC3DBFAC84BDF19FA0BD993F84BDD2A6813C27F40FBB97E064BE0341243ECF769DBD66321CBBBF660ABECFB435BB1FDA4B3EA7D8023E3F8EF13DAD4302BEC8A50F3EE205813D675A423D3715453D0464C6BD7B252ABEAB5C153CEFECE9BDFC6527BD01CF18BE570ECBBD7CF687BDDAE105BD5A54573DC0DEDEBDEA85FD3D2B592ABDA38104BE030660BD1F86EABD1BD0EA3C7F7237BD1A3A52BE2134053DE1629EBD3DC8773EC352A2BD6F7402BE927FA8BD91CF433D161933BEE2ABE2BD6538BEBC3FEA57BE257B543D899A81BE05A5153E808E583DA3DBD3BC27430FBEAC70B5BC1391843DF7BBED3D83F0653D95E7453E63C04B3DE3913A3E877D38BD045EC33C6700A5BD1E960E3C86129A3C20F9CB3D4728A33CF0CFDF3DAA0EDDBD5785B43D4A7E0EBD25416BBE8FFF913C8059E4BC2FA4ABBD978A91BC501206BE4DA37EBEFCFA9D3D7BB4CF3C8B8530BEEB052D3EC88F4FBD0D5AD9BB7D5B9BBD9801B9BC7FE2823DDF57ED3D0874803D8FD9183C5BC598BD8FBD8E3D36489B3C8766C3BD18A282BD4A2016BE062103BC674856BD855A2EBD42F3F4BD4095EEBD1AD5C9BDB393203D67E9273DF81FE3BC9389623EE3D9F43D8725BABD47AB383D1EB10E3DBBC402BE277EBABC3F43B83DB553D5BD8AA7EBBDD23AAB3DD75B3FBDBB5C20BE70CEFA3D61252FBE953E9DBD77268B3D25328BBDF80FCDBD480EEB3D834EA23D07233EBDE79CB63D78B416BEB30604BE0F8D163D05B768BC977A00BCB714833DB201183D3F25BF3C8CDC333DDD2C62BC789D2C3D078A13BE8693B03C3F652DBE0F4EA13D99B29CBD253502BE732C81BDD6B110BD38C5343D3C748B3D9C15923C6FDF283E93A607BE32D0EB3C17A1933B35F48FBC614B2CBDB16A133CAFEF9B3B30AC29BE24C8123E1A22803D4A1FE7BC75584CBC622D2C3D8BC22EBEB0AB91BD5E112BBD800CE73D2AACE43D",
      torch_tensor_96_torch.float32_1: "0x04000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_96_torch.float32_1: "0x04000000B2AF223E8462A5BC202BDF3C450EF53BC18DA63DFF193D3D4F4CBABE581256BE4CE783BE68E1C5BC57DD7E3E6418AC3C31B39D3DB1784ABE830A743E5763CA3E6FD7AFBEA508CCBD37F20D3ED68486BE76A5973EAEA8ADBC47D76A3EEFAF3A3E1CA7263DE0D4B0BD4BB4B13D7302B4BD723A253E92D952BCFF4D463EBC050A3D006D9B3E03B5123CDE20C2BE6C5D173E35F245BD20515F3E471ACD3DAD526D3E289F86BDC81E933DE775CBBD0726433E869401BF6C5AB8BC37A6953ED7FCC43D52FBE1BD718E13BE1DFB5E3ECBCB8D3D1FF18ABE000949BE527E67BE0748A63B667289BE766E2EBEE4C11EBEBF954DBE2C6C2FBE971B6B3D2593803DBE28323E28D2A2BEB8C2F03B19C708BF9A46273E71F5C3BD42FFBD3D55DA033EE7EBC9BB06DB8D3EB3FDF3BD2BFA24BDB0044FBC7513D9BDB51F613E631D133EFAEBE23D6B6335BDAF77973D9EEC27BEF8C8D33DC35B82BE6388833D1DAF2A3EEB3CAB3EB3A8F5BDF90F8CBE0850C6BD5C91233DA7048CBEDBE2C13C97DA0C3BF89BEBBCEA050B3E097BA0BC4396F5BE185D443DFBBDFABC6D34753E6D286ABEB79C083D0DDD55BE5D12003E2AA6C23EE3A622BECBFFB1BDE01660BE964EC43E7A861CBEC7C8B8BE2009B33DCF40603D4F88683E1F93D4BD168EA3BD3B8F3B3C68687CBE984028BD33C8113EE77123BA305FD5BDE040913EF53161BCDE45A13DD1DDB2BE5091D03D1003C5BE9AD0EB3E01E304BE15AF5CBDCF9B293DDB153ABEE7ED913EE449A93E2B8FA8BDC7EF493EA5C768BEECC2BBBD28AF453BEB464D3E2BA51B3ED826E1BD923407BE629D6A3E791E203E629C9CBDEA50F63A706B69BD19039CBE6ECB0D3DADA732BC44C999BEA209ED3CFF0C59BE354E06BF6A3B0E3D47310ABE273CC83E72AEBABD119A8BBE1188403DE68C3C3E1DEA69BE77166D3E688E85BD32BA24BC43A19EBDDB93B63E4053D9BD104291BEFC5BBCBE5488393E59A229BD002EF83D9B34973CB1D7013E256347BD21EEB8BC1761053DAB6621BF67521A3ED854CD3D15270E3E0515FE3E4F0308BE33C3E0BD251438BE191787BDDB05C93DAB76E0BDF39E653EB3EADA3CB64E85BE82BBDEBC318519BE1DE33FBD292AA03E29003FBDA81B793EE5E14D3D8632893D77FCEFBDAF821F3EF385333E9FD1213EDD7D693EE932193C3B362DBEDF81F23DC336643C5575D63D8B23E8BCA299D23CA9A92E3E20A8C53E019428BEEBA4593E15DFE0BDDCB9B4BDFBA09ABD42F865BED0C1583D130E46BE121350BE48EA4FBE8F655C3E51959D3DFA3A6F3EBFA3533D788FEA3DAEE780BE507E26BEE2A1463DB946C93C2AC7F63D2FF0C33D79A529BC3BAA88BDE818B33EF550EFBCA0036BBD300BF03D911CC9BC3A97303D0927993DB4F0A83DA88C6C3E5EB98EBE75E87D3E27BF863E68E8DDBD044128BE1AAEA9BEF719AB3E7AAE973EEBBBD7BDF0FCE3BDC3CECA3D0355733E43E260BE8307053E2A8D803E6A0AB73D084B71BD6BA29ABE8F2800BEF38965BDC24999BE730A2ABD9B4DD53DB6AFC13D0BBA65BA97F9A0BD0FE2883E92409EBE7B8E43BEFA7A0F3E86E236BE48A7AFBE4D80E2BD021ACBBD0BE9133EEC4F37BEBB2F37BE8F5A7DBEC7CE3EBEC3A6ADBDF478993EDC0116BE80C90D3E3FB1003F6F2BCABD9098F63E188B4D3E86260B3E316380BDB736ABBD33A182BD333B96BD23956EBDEB337B3E8374B63D98414C3EB5D68E3C50E26E3EDD7956BE3A27393ED80BE0BDD0DCC2BEADBA383DCED8A03D0DCE243EB3C8D2BD03B2DA3EFD13EEBC7EFF863C6443813D9B9A4C3E5B0FFABD7828913DCD635EBE3FAE6BBE148997BECB8BFF3D2A7F5EBE21720ABE038D18BE2F6CC63D73EBA63C79152F3E8D056BBD77ED4A3E8BFA2B3EC17E983E683E873E428E583E53D9473E40B64E3E1505783EBFDFA13E9038933E43DA19BD3A5C41BCFBA23E3F5599963E568C81BDC20EFB3D953892BECA64963D317A263E749FABBD50373CBD46A5963C78019A3B97A4D53C030C27BD0872683ECB3E173E2BB5943EF929AD3D63F0ACBEAFD29A3E26ACBE3D735F85BD4A1BDF3D4333BBBE81969DBC6547833E4BD823BE03053C3D8780D63CA93C873E4F5DD03E402B6A3C4A4D67BEC460843CEB487FBE6CE829BE9F03873EC48F30BE4EB22CBD653367BBDB4B3FBE17481E3E47BB383C03A61BBCFBED853D5B8281BDC1F484BC1838713D8014AD3EB3EFB7BE671A90BD20D95B3E2F34EE3DD0F67BBC28CB173ED332BC3D604C893E2848ECBD9EF692BE5132943EE7A7403DFF02513EB76F863E397118BE23140BBC11C59EBDF241BABC7AFBF8BCBA89E73DCD5A503B413C9ABE2C7802BEA75986BDE6343B3EDB7501BEC7D365BE6393383E536825BB4209ED3DD6F9113D57E9733E18EAABBE87C3CC3D939F0F3E63530FBD2DBF93BE99DEB1BE45ECE4BD8775C93DEDD633BDA77DD2BD2294CABE8836393CC34E5BBD738A89BD78C46C3EB0A4833B203D1BBE70C77BBECF9FCE3E4785AC3DA8EFE1BDD8C85C3E09E1173ED9F91B3F7AED15BE8A9FFE3CF41AA0BD6DBAB33DE1CC01BE6758463D5D7EAFBEEA17793DE61829BDD8F529BE4B597FBD79AC0F3E753940BE2A6E8B3D97A0F83D8B8F9C3E6B7318BE87C6433EA704A9BE6DBDB23E3F0D9CBEEA1A093E17DDB6BD50DC3EBEBB702B3E2B8CA8BDD7824FBE2509253BE2F2ECBDF3C8B03CC753F4BD07315DBECB438FBD3583773EBF29E8BE8BD75B3CEBECF43CCD76E43E9F0B8EBE72FDD0BEAC1A9B3D339978BEADEB8FBEDFA4A93D2B84333E3AA3AE3DA4D63CBD8BF24E3EE2765C3EAD5973BC7BDA583C73A60FBEB82F573D7A5B6A3EBBD4DB3DBBD427BEE43F4ABE505041BEAAB20C3D3B01093EB7BFB8BE054A9EBD4703AB3E65CEBBBD04C5873BEAD136BE66423DBEC8AD58BD7F75083F604786BEF644053ECE1B033D7F49193D22EE63BEFC11AB3DB23A5FBEF512863E8474963A4AABA5BE801BE4BEA75FCEBCB812683D77B54A3E33BC5CBDA10B833DA5018F3DC7A481BB972D023E60477A3D852F253E2F80093D9222D83C40D16E3DB0FC57BDAF46F2BDCF3232BC9393D13DA02F143C087D5ABEFC2C9DBDDDB151BE0BB301BEC09A6E3D57390DBEDDFA293D7C03A13DDBA50F3F2388923E3B4C80BEC2AA6B3E7BD563BEC22257BE734C273C7364C93D1CE0813E09CE3E3DD363C73D4734923E862AA6BE6558FFBD19AE2E3D47182B3E872B063E17AC8B3E4F14E0BDFF07BEBCDC49173E12BB40BD90177D3DC3D72C3DA05572BEC60AB03E794D063E9F806E3DFAB70C3E6D39DB3D522389BEC9D1C23C0A2BEEBDC0187CBEE6FB343D32F24B3D0FDFC03E336B04BE7F64343EFF61BFBEE2B0023EA1211DBD11C211BEEF4DE6BEB7CA83BE3BB9A9BD939D41BBA8B219BE90901D3E27258A3EB38D00BED9F1B6BD7B98B03E123AA0BE4BCD563DE79F03BD15F8803ABE430A3E2CD3223E3B86D0BDDBF170BE472DE3BD68BC92BE4AFFA93E67F4053E6FD467BCD1EC303E3588A9BD9F85B5BE9640B0BEE4618B3E45837FBEE989303CE56ED43E079D563E7F90463EA66B3F3E028C6EBDDB4504BD6BE0D2BEE289703EB502A03DF7758B3E5570023E2DC8753EFA1DE33C2194B13EB016583E3957813D81EF323D7F41A03EEF0F4CBE93F283BECC6D3EBE94E904BD6768173E2A4F7CBD4D50303EAD98C9BC8B81C73BDB4BAA3DAD0BCBBD55955EBEDBD220BD7487053E8B031B3E35C0CFBE9BF3ADBE92C3E1BE580E09BEEFBC59BD36E6093E189337BDE61B993EB8DB6E3D8007613EECA002BDEFBFCF3D174624BDF882523EA99185BEDF5B943E5EDCB9BE87CDD83D970B65BEC82A503D431B733EA956083EEDEFFEBD43620CBE7B749C3E621F36BED5D5893D5862C5BC5D7F303D15B61B3D577AB13B6023E9BDAD28443E7FA5FC3D9A0A2B3E96F69C3DDD36BDBD00D6D1BE1764C03EE2C6A13DF26A583E60465D3E779C093EC43784BE5733003E557A743DBDF4D63E33EDAABE9816F2BDE53F47BD67C614BEDD28F33D0FE5893ED2D90DBEC74D6F3EFB01743E98D461BE87378D3DC0A51C3E671534BEE5366FBDE3A1133EAB395C3CF380BBBEF81F8EBDA89BC8BD2246903D17308FBE8C95213DCB73FCBDE26E713E0FB090BE482A43BE1C0F833DA60880BE0A8D13BE3B47B63CA85D3A3E507A65BEB957013E4E9687BDD4BA073D402757BEFEC1C93D159D763E937AACBC472FB7BE888D4ABD5BD8B4BE8F2C82BEBD67943B6A68A33D06DD8BBE3AFCE0BD99F018BE637C18BDBE7087BE4782B5BD03B063BE049223BDBDE4743C408B803EE295793CD836E1BE1E268E3D6836DB3D729F5A3E126455BD646B443DBB0C1EBDE467973EAD5ED93D9ABEED3E1FE0F5BD6844DBBD18A2CE3D3BB7963DAAB004BE47C4E5BEBBF489BD26F145BDFBBC453E21CF443E1954AFBE7C1144BE7859D33C45E681BE6A1745BEE5FFFD3CD7EE0A3CC6583DBE9D64B73D06F722BD4A3076BE7F8154BE0EF5923EFC0E8FBDA322ADBD517093BEABA60FBFADE2253ED003F93E452FD83EEF56A53D33CECF3D110500BD529A7E3D1506933C5839673EA8EE36BE677AA7BEE3285A3D2D88A6BDB8221BBEF25DDF3D388398BDCD241D3EA7F80FBD143B0DBC1F31CBBCED11123E95256E3E8332173E2138163E6315843E63730CBD6818DD3C1B0DB0BEE3C0463ED8448ABE89DECBBD9BB72A3EBDF8743E5B9D543E963C3A3D820198BE2F9A363E0BBBDC3DB3E708BE95808D3D7F136F3E8BEC4F3EE717643E7F6CA73E1AC52CBE97AA30BE633C7DBD51BBB7BC538861BE4B74663E237873BD7DB3CC3D17EF763E07380ABF1F837D3CA7DF46BD9384CABE3FA2473D0517223D7FB5E33C306956BD4BF7A2BEE334203E152EF03D0B3F413E4D3BA33D2B5EA63E2703C93E3A4041BD4A4B9F3CAFD445BE6F1DDDBD63E4953E4C9E183EB4FFB4BE897A853EF362F7BC90643EBE2767F03D026F02BEA7D012BEBAF32BBE3572D83DF03CD33DB26E6B3E575389BEA5BEB63ED89F833EB0476B3E5A8BB1BE6AA0843DE3DB4BBD83E2AE3CE9C747BD3BB036BC1B5FA53E27840D3E2C29283E17505CBE537FD5BE43EA8CBE239236BE9CABB3BB99B93D3D78446E3E50BE743E6F58EC3D8401BD3E28803BBEA7B5A53EC2378EBE4BF9593DC10F363E6323A43D0B0DE0BD293A80BE559E223E9348B2BD6A5DD2BDB335FF3E86CE493E11C90B3D32C490BEE7AF72BD62739CBDEBC6333C70890ABE41933A3E5A9E3F3D01AC043E1884363EB985283E87CF1A3EB3DDDABE2297623EB1FC133EE291083E27B9533DCA8783BB73917CBE268EA7BE2DFB8ABB82B193BEC6789E3D9238663ECA0659BEB01B14BE50B5303E4128C4BC1BFCADBE2511A1BEB37F813E6BCECE3D093780BE83C2053ED47393BD7D2BD3BD8C48943E09519A3E2307313EB073F3BDE059D4BDC8BF2EBE86F1A43DC3C1E5BDF17A1B3EF33C84BEA3B464BD0F5E15BEE64D853B974469BE71B9303E72583D3E0548503D7703193E19339A3D1DE0583E69601BBE7DB5713E1239113E4B4656BDFF2301BD6B473D3E3A38993D41CE20BDB897863EFFB5BB3E80B721BE5F505BBE7D379BBEFDB209BE38D5393E544A47BEDD221FBC8B4E7EBDC0A5023EF109963D93D11BBE7B6E88BE85A7CBBE41B0BFBEC8FB123E670515BF05F25E3ED792ABBE0963B7BD62BA933CDD6001BE8305AFBD77BD61BD287084BD54399FBE655FF53B9E898ABE641B4BBD913F343E92FC053EE02FA9BDDB6D98BE41DC003E8F5EE63DA2E2EEBC541F353E17169E3D579EE53D0835753C49140CBE7ACF5BBD48960EBE3B329F3DBCB81DBD13E462BDDD78E9BC4AFAD0BD4A768A3B4227FF3D0784183D5580DF3D772E34BE8CFA92BD378A1CBC7A1340BE650607BDDD24F13D1FE39ABE9FB494BD9FE533BEB085833ECC7095BD07F2193EEABB01BE58FE21BEC802EF3CAB3BA03EF8CBDA3DC3DABE3DB57EAC3B542416BE6BF5A33E8BCEBBBEDA8D5D3B8C8D27BE2498983E690432BE3AB1F4BDEF1C2ABE021256BE8DE9C7BDC502E53C8768D63D870BDE3D43558FBEDB9CB3BD579F573E81F8CB3D17343BBED33DDA3E9838C8BE6F70033E149322BE8293C9BACFC21BBD07B0F3BD95CC9F3CF8256CBE42CE7DBEBB43853DAC4D2EBD0B2C193EA736193F675B5EBE579C2BBD3E852DBE60BB1CBE93B7C5BE5BD6843E4B761C3EDCA3083C7EC8813E3FF174BD4FA18EBE2AC5F33D8E849DBEE336BEBD83E5C53EB3061C3E16482A3D92B99DBD2B0107BE37271E3D397D07BF0335833E81AB3EBEAF920E3C29F99A3E58F088BD6BCE4F3D772C97BDAC073D3E4F6EC43ECF2200BE5B1A8ABE871C3E3C17688E3E6FCA9DBD68A1D23D87331DBE7FD7263ECBFA3C3E202298BEE3A65F3D1DDDC9BE84AE2ABE61568CBE372B683E047B1A3D08277EBDC7E3653E90F40C3EA5C1AA3DED68363B6829783E5360283E933E8DBB02D206BE2739553DC03F453C61708C3D7B41DCBDBB7D6D3EBB713BBE38DDF83D40764C3E4260F1BDC3DFEA3EDD16D83DAAFAA73E3B2B20BE71EFA5BEDDD8D2BD225A87BC4F7B42BE109DFE3EADB2EF3D8F0B6BBEEFC8D73C6A57D4BC4896C3BDF3AD693D472ED83DCBC065BCAFC1EDBE7979853E40241EBE55E60EBEC77C973DB10D33BC1F813B3E6BA1C9BD1AB6FD3CE27B66BD5358DA3D708389BDCA828FBEEF08163EA6752EBD50DC8CBDA09054BEDB4D1EBEF1E1053E831F51BEDDD3A6BDED6764BEA514A83CE0B276BEE33067BE22E97CBD153B7C3EDB39C63D7E1010BE9F81BCBC2749CABDD5E655BD425104BEAEFBA9BD6247F7BC8BEFA13D11BBCABEDF56B5BDF8D789BEEDB2363EC5508E3E80D1463DB131483CD0BEADBD33A1753E5F76793C6C6D0F3E232B3EBEA037703D920D1B3DBCBA00BEEB7AEEBDB77A98BD63EA003D0736AC3ED6E9A53E3260603EF5BA383EE33B7E3EF23507BFB385883EF0867C3DFB2700BE8B5630BE9AB02CBD0F3C153E4FF3253D3B6A62BE023A91BD2B2FC03D832022BDB33DE0BD27E3AD3DFD41BABD1D7896BE929F7D3ED7CC01BEEB2EB3BE3804F9BCFA42483EBFDB5DBC2BAB78BEB8DE12BD0DA2FF3D601BA4BEB5F5663E2EA4A13DD7E950BB7B0626BE766A223DE5834D3E8B0E443DDB961ABE5B208C3E5B5609BEA5F562BEC79B3F3DE9B22EBE5143B6BD8F780FBE63FF2A3EE552553ECAE7A23E2C0C333EFD20AC3CFB292CBC83A269BEEB99FF3DEB2EB13E0B46FA3E6773413DB2C9633ED39023BEC23D77BE19222A3EBF0715BE4BA871BE6B8029BCE33E66BE4DC9783C92C3B9BD30DE82BE50F2D9BE235B163E6E468CBDE31C70BEC58DE2BE6049623EED3797BB8B09F03D9399E9BD7750EB3D5F8121BDA56BDEBE8873A73E78F5C9BEB8644EBD582F733DCF81A23E74EE86BE7BC53B3D1D18F8BCAAADB9BD831A3ABD350D293E393805BE3977B73E32D3B9BE10FCE8BCA3642ABE3D4F1E3EB3A75FBE98FDEF3CEBD8113CB01761BE10F3D8BD3941923CFF1587BDDB33D33E19B0C53C83A845BDCA83003D5F2F0CBEB134333E70E656BEE84FCE3E1F6CBEBE1F5CC03DC08D86BC8FD2A83C5003563E13BE013F32B8693E90AE2DBCAFC9AE3D9CF5813C0A7363BE706C913DC7A719BE335C743EDA716F3E8ABC50BD0FE0D5BDC05CC83ED59E8FBD334B833EE8D7A03E481BA5BEBB0DD73D334374BE4DEB763EAC8089BDDB6B7C3D91B8C2BD7F8EAA3C663F93BE9F21EC3D549600BBE3EE4DBE084914BE505374BEE54A31BE8BF9BEBE65DD3A3EBBA635BD83C88DBDB8F61F3E1F8DA6BDABCD0CBE75DF913D2B459A3D5993C5BE63774FBE23438DBE9AED533ED0A6F2BE6572073D7A028E3D1BA4903E1764A2BEC7F96F3D8AD0983D4F20AD3E600EC8BDAB25A8BE37A92E3E939D67BC3E719DBD9722E0BD017B363EE56F613E706C8D3E935AE23D648B9DBD9D195EBCC9131C3DB3CD61BE9B8D163EE6F71A3F83117FBE3796B73DD0EA51BE5D2957BE0315BB3ECDB566BD4B1E013C4F3A9F3E2253E03DD8A7DDB9FF17923EA0C056BE4784553CAB7D903E937593BCBC139FBE2BD40BBF16E549BD0C940F3EBA98CF3D925C473D8A63693E2165413EC262C6BC8B58043E223F6BBEFAD95E3E15863CBD00A007BD716D273E41C6B8BD6D414C3EFB9C95BD537D19BE60A817BDB0E073BD86B23F3D3EAE883E735E343EA71815BE858B40BD7A7650BE4687BBBD88EA56BDE3D5423DA52345BE73C624BE8D02A33ECBF7D5BC127244BDD822903C7F0971BC68309F3EF7A1B4BE9DE648BEAF4D2F3E0BFCA33E0F7D53BEF1DA2B3ED6D72A3FB3DEAFBE9A30E83DB03C4ABC7E8CB3BDC9A78BBE5848F3BD87C922BECF4C0DBEB1B2CBBDCBB5923CACC1103E305DADBE00016D3EB8BF8C3E77AEE33C5B2988BE8D0438BE9984BEBD9FB930BD24E62CBED5F6E2BCBC4F1C3EC47B963C1D9498BE922D5D3EDA800BBEDFCCBA3C17637BBDCF2583BDAF07B63C134CCFBED0CDFA3D297ABE3EC5D714BE4CDD253D011311BEB8AD53BD4859E9BD0C2030BEEB2B13BEB9AA86BEF83ED43C0F78EEBD10E0503D40E5823EB9D4AA3ED2C0A43E8F27FDBB2E1C023EB57BEABE9EA9833DED0B663EF2933EBE9AD6D33D6B0C3BBEF8C2AC3D9FDC9A3C58BC403D823D6CBDCAD17BBEFA33D23CE567CEBD7FAD21BE8C5D3CBE99A4BB3EE81C53BE1EA887BD98CD8E3D4F7D793E79A1A0BDEFE86B3ED412103E746F10BCDDFF8C3EB4C1B1BED65B09BD14AB0A3E4B92433E90EA283E7F0172BDD4C52B3CC8A7793E552FA5BD179F05BC658996BD3BE48C3C3FB0D43D15B63D3DFC65083E4D9EA5BE2C50373E630A2B3D3DA0FABD6226583E2A9CEF3EAB9982BC931E1F3EF6F5083E5E8189BDE106BF3CFF2F313E77D55F3EED20833ED3C2C33EB211DEBD70CE1A3E958CE23C023A87BEEF71D5BDE16A87BEBBE7F6BCE78F3B3D66F5BE3DE1B1423E9483943EED60EABE77C68E3CE6B10B3EF2BB793D0310F0BD5C7C183E5B9CC43D9BBC99BE03785C3DBABCD6BCB46E153E999C07BE07498D3C527CC5BE3F308C3E4D974FBE4164383ED5AC233D915A063E6491093E92786D3E2DB4F93DA9642EBE4738B4BDBFB19B3E15A434BE0F77693E0D2B64BEFA1365BD97FEEABD35F0313E3CC535BED39B24BEED0412BC5A49CEBEC7F237BD69E286BE49B5073EF777543EFD3B87BEB8B4753E5357B1BD640884BEB882033E718F08BE5C9BBC3E19024C3E213A38BDA4699FBC8DEBB5BE9AEED9BD43A3153EA113163E059891BEBBF243BEFBF077BD0F80E6BD09550C3CEFB970BC32187BBE2385873E83C36B3D2012EFBBD105A7BD6316323E623688BEFB6809BE1A03AABDFADFF9BD4BBE10BE1B87873E2701963D30679C3EBDC491BE27B5DF3C9302FCBD52756A3D1A40233E0ECF463D0778A23EDDE5653DFD50B2BC5A0467BE3D6F64BC5B6370BD8FEC893EB88E503EB6099D3E455537BEC8CCDDBED74D3B3D37EE81BEF3ED1DBEA12E813E7047B5BE66D3003FB99801BE1D361A3E6DFDA73C575537BE6FA8E53D71A2C1BECF4DA2BEC7055A3E20A8DFBD6873DF3EDD0204BCC2B17A3EC38E983D735622BE8B53EB3E4C648ABE4739B53DCD1AD23E5204D13D207E1A3E915516BE2F0903BCA6B24BBEFA2A683D23BC893E7CB4293C5F521E3EAB84B53E491995BE513E9B3ECD2AE53D5FA793BC5BF5933D9B287BBD9CC4803E0454873E8C9D803E1B7FA5BD1F3A203ED5887F3E085BEF3E97DD623E6FCF773EA4190F3EADD8E9BE65E475BEC0E9FEBD6F5A11BEA81F26BE90A0F0BC3F4778BEE0B5903DD0378C3EDB205B3E6AD9C7BED5C7183EEB93933E81E0183C1B8D063E27E3503EF0F82DBD6FD7093DE530BEBE29CB23BEA7F1C5BEA832DD3CCB01B23E4B1EC73D3B40F4BCDB9AC93EA581C9BC792FA23AF177463D231FE2BD8724483EE3E0463EF764533E920AE53C6F87A33D3311993E5D0940BE4AEA7CBDE23619BDD318A9BEEB74BC3CCA6A90BD6887F6BD55156E3EE36D55BE17C4DE3DBD5B543DFB2836BE3378DA3B4794B03DB51FEBBD887E453E9DA9AA3D6F3D663EDD32613EE5A71D3E2746ABBEFB50883DC39F8D3E8FA2C7BC08835C3DC7384FBD4780BB3D9F8487BE0A5BFEBD45EABC3D6AC21BBCB2D16FBE1B7253BECB1FA2BE2D8C8DBE4FA9CBBDB92C3BBCF309113E21AD473EE2403EBEA366C03D335E0CBDB73BE83E5336EE3C25B24BBED9F885BE4F3BA3BD0B210C3EBADF5EBDE740F93DD53386BD5FD277BDE129A53DD73EAC3D36EC9FBEF1F52BBB8C678F3E1F9B433C5B5B843E16702FBE57681BBE47CAC0BE371F40BE6D60F73D109DE0BD7708FABD5A16E8BDACEB09BE6774213E0A10523D0305D3BD1B776ABE6D72E13EF39D763DAB0E893E8BA6863D1BC714BEFEE0243FD792003E56189B3C1F1EA83EDB3DE4BD179C2EBD61AF85BE324E11BD7313933B28657C3E27E0383E5F8197BC335691BDCF81F73D682D85BEAE2943BE30226C3E12C58BBD1D6E013E0C85933E9D56F73E4384BDBD5DE0563E5D45CE3D913B033E30857E3E65890E3EED56D3BE61028ABC9F63AD3DC5F7633ED762D4BE462F4BBED3D936BE6BDAEB3D9092FC3CC286A43EF48C9DBC56520E3D89EE353E286F0DBEC3B62A3EB33DD0BD684030BEDD30713E416C9ABE4E5848BEC25B233E220B0E3DD061393ED5B7F83DABEF63BE5C4D193EF40B1BBDAA4B6BBD982C643E189A6FBEE824583E307236BEDF32073EA70A76BEDD9F803DDB0DB2BD376059BE74ED9CBE4BAD2A3D901701BD2B6997BD484372BEC7269FBDDBC7933E36962CBE6D2D103E6A6385BC978145BE0BCAFF3C63E80A3E68D8653EB0BCFABDC04E493DCAED6C3EBDCDCA3DBF55263E52932D3E8E4497BE3A657E3D9D0D06BE486AE83DBE89BE3D7064C5BB3D23CDBEB8A419BD7B4670BE6FF64B3CB1DB29BDAB737E3EE693B13E583B6DBDF7314B3EE8BBD13DF44D13BEEA8B7A3DA735ABBDFAAF42BE27C5103E4A02903DD88E353D33DDC7BCD75AFF3B92798ABEDD31CE3DA432C03E2B3A9ABE669F953E78487D3EB8278EBD02D03F3EF0F30FBED8E4623EC9949EBE15932EBE45E8293D0AB9E8BC6D63D1BC50CA093E4DF77D3DEA50C7BEB72AC9BDB726CBBC79D2163E07EECCBE42E4263E23F1123DF0327BBD506785BEF7AB943E4E1709BEB80668BD47A2F6BED51BF2BDCB97833E3D318C3C7B59FA3CB304823E40D6013E507E523CAD39473EE5CB8D3D1F8724BDCD8FB33DD5AA5C3EB560AABD93A40DBE4D3FF4BDDDF8313E25E4F33D92917FBE3389C83DBA76B2BE38F6B2BE3836CABD3F98563E7A4E79BDF7699B3C2F718DBD49CB9EBC9C6834BEAF2630BE08FC16BDA03E4F3EDA69A4BE9355BBBE75B3C2BC7FF2453EFB2907BEB35CCB3C69D9AFBD43EE983E8BBA033D87608F3EDFC1DF3D6A2BE73E2F03E6BED2E28E3E1BB18A3DEA3FEFBE81F80DBD9F36923E53491E3E88FD39BEB0609B3EE7AA003DE34C043E8C1DB9BC4AD8C73C3B5517BE9C9C3F3CBBC0E53DEB33263E33B78A3E129FD4BC7F9A423EDFE73BBD7347BE3D96E096BEDA563BBD42DF003EF58381BD7516C13D4BB454BD02989DB9E59730BE348F13BE5F9FFE3DFBEC953CF6E9303E07DAC93DA9AD303D47EA29BE5E63AEBD83CA5C3E3E93013EAF708CB998AF5E3EC1AA323E6FC7B83E0848F13DF242EC3DDA818B3E56C2993DF17F2F3E2BCC8CBD99D9363E0FC8CEBDC616233E35C7F0BDD396073F16E3A5BC5D2BC13D429E963D526025BD35357ABCA77D56BE2562273E5B4D5F3E9C1A36BEEFF1003CDD426F3EC389DABE5C2B883D8B90D0BD14BB833EBD9A71BEC26000BE5E8C133EF565DFBB267496BE5342CC3D0B1EE2BCC34200BEC23CA4BE6BD2DA3CFBB2BD3EACE3A63E1ADF313E0B6908BC0AF9953E462DBD3CDF4BB3BE9F1BD8BD0EA3A7BEC48F8E3D5AB5EB3D353D7B3E03ED363EA41882BEB7124A3EDAD47A3D15093A3ED79D0B3C08C97F3E119C9CBEA366B6BC8008F03D3DDF03BED7ED5B3EFBB300BE58F25CBDC277D5BC270F673E5D1AF9BDB3D144BDAD29143EA56B31BD2AD3BA3E3304853DC949943EE5F892BC22783ABEB71CA5BE8E421BBE88C5F13D1FD0FCBCB37DDD3D2FF45FBEA5D4B0BD961A9FBD345D49BE4B8D72BE71CDAE3E7C49C33D8B4359BE4F37E83D0B368ABDBAEB543D3F1B27BEE38717BBE72B173E2403133DCAF0583EDB7082BCE13B45BE8067973D4A6CC53E181B72BE9B43833E212682BA248D273E1D0058B99FE4313DDDDDA7BE1DE0F4BD8BC4C63D2A0AB3BD2CC9B1BE130212BE2ED08ABEB74F0FBE4B8F653ED59B833ED738723EC565BFBE0BBA253DD462993E5E379B3DC3092D3E4381B33E8D03FFBD3BBC393CBBE9D0BE7BA834BE6F18C83CEBA019BF1DAFD1BD71F4A2BEBBC1EBBD6311FABDBACA5ABDE0E05ABED3862DBE522AEE3DBF6123BDBE3EB5BD29A298BE25BB53BED51590BEBF71783E0EFAB1BEF752C43D4B4410BF3FCE5FBA626F55BE1ECC32BE50889ABED9E836BDB534D23C3BA436BE4AF6EE3DFE8B3C3C5ADCC3B8705CEBBD442CA03DF7D5023F316205BE751C01BEA5A9DC3DEFEA883D22B18E3E4B6603BE2B26163D627AEDBBB250CD3E43B1923E2D53933E52B9603E3D0B63BCF375FA3DA597F03D22A8F23DD54009BE9CC13E3C73798D3BB5AB4EBD5626A33E93A3BF3E0853A7BD47355CBE08FC523B350B6BBED50BB23E3C54AB3E767EBB3CD660023E63C6A3BCFD7C8CBE1A6CCFBE6F330BBC5FBEC33DA50056BEC8143B3EBC35003F263D85BE179A7A3E73CF1A3E5F6A7ABE6D7EE1BD149BC3BD5FA6363E515DB1BDD36C1E3E3A7DB03D04DA1D3E7A3B77BBA3400B3E16000BBEFB9A693D6B5052BDB26A523E6C8B443EBC70A83DA74991BDF29488BE6F98CB3E2509CE3DABDD203E286AFCBDC590DEBE7A1927BEBE2794BD97C9443EDDEE51BEAACB733EAA2A95BD73C426BE1C46893EC21A713E58A0713E19FB873E0296583C59BC913EBF26D9BCF6B31CBFED06ECBD8690073EEB71073E1512993E9215F23E23588F3EFBFF6DBC2AABFCBDC4CC1C3D5F43B43EF030663DEA77293E0DE561BE7F3F193E06590E3E87F8033EA255FFBDBFF117BD0FD7483D8FCD743D23A984BE59010E3EE47749BE3EDB28BEA54FB03D52F9873E3D2A003EC6A9ACBD6854C8BD3DD780BEC79F973EF6CD9E3EEBC4C13DD244613D7D78573EB1398C3E76BB943EC70BA1BDA2F8A5BE37423EBB25E58CBE0F5A78BD77C09B3E7888853EE3618D3E82DA7CBB4FD78DBD5FAC32BC0B9D123EB791EDBED569FFBD4B3F01BEA20A60BEBA965BBE23AE2FBEB370963D9F3DABB71C6E3F3EEA3DCF3D879814BC588777BD53FDEB3E6FCC8DBE45ED51BC0AFF61BE29D2173E762B443E77BE0ABEFB0E4DBEDE4C893EADA070BE4497313D971C0D3EFBF2823EB09ABF3DFB56E43D11B6C2BDFD7C683E2274483ED3587FBEB8727A3E603CEABD9FE916BEBF97B83DA9A11BBFD935BB3CAB7BC13E158A49BE69350B3E055D74BDEC7E8EBE641C38BD6C6C0F3FCC4D3ABE001BC0BD12997B3E31BE43BC75A7EC3DD66195BD3452C33E5E56963D1DFD7F3E67ABD8BD3E6B2F3EBC34B33CDE1DB5BDDD6F673E821903BE2A4F053E0F2484BE1AE951BEEF3466BE0B01E53D56643F3EEDB6643D374B86BE35BA00BE3F6B443DED02CCBD1DF6B6BE177F78BE35878DBE3CE306BD8F57AE3E3FA421BE5D8EBB3EED760DBEE3DA97BECB2CF4BDFF750E3D69A4223E2DA3383D62C3F33D4BD0EB3DE8871EBE9392D2BC33076ABD9A87CF3D51D393BE0728303E65F69CBD042A1E3E47248E3E178E8D3DAB731BBEE67CC0BC6B95973EABDD2BBEDB70E23D1C71B4BD36FC8A3E1B959ABD337B0BBD97FF013E651787BD1CCA39BE875B913E8B79883CD914003D9500BBBD709B03BEEB1841BD7F6AF13D690A3C3CF5D35FBD70C3D2BEFD2AEA3DBDF1C93EC30008BEE421AE3E623F91BEF2B89C3D731947BE0D6F96BE885EF83D27EDA7BBEA2984BE542D093E0ECA1A3D55D356BD5E27883D05F4EABD287B6D3EA10F8A3DED32563E20C402BF8F8B163E4EDB80BEDAB91B3D0E17BA3B8091C4BDE81B953D2A428B3D5BB0803EA03328BEA7A9A7BEB2AF60BE979CA2BD21908CBD3F50A23D3559BA3DA487C43EC07A26BE74D906BDEF88C43DA7CE02BF0E36BA3EAF1315BED91CBDBDF6B9A1BB9F44A33CCC6B8E3EF437C23DE74890BCCF6F9EBD973A69BDD32871BE63EBC6BE873FA93E5A73E33C5F6FE8BD672F4F3E5226F13D770128BEB07678BE955AF5BD04A502BF375898BD30DA723D1B7301BEBCFA07BE9CF4823E8081783E9F9087BE0740D93E630B3BBD24F2243EFEBA3DBE6D661A3E32200A3F78B73EBDD7AEB2BD617D403EFAD05C3D5274F2BCA427AFBD0DD3223DE57C0A3E1515453EC07153BE68926E3E476D37BE859D7DBE87170CBDE07E82BE815F2A3E486E9CBD7708563E9FB8863DFB4E6D3EAB79603EC2FCFA3C432524BE1B85B33BA45DA53D0E68313D2DBEF83DD3874B3D2866CFBD5FEC8B3EF21F113E8FA590BE6980863ED716543ED4D9CB3D803F473E94550A3FB59A4D3C26C543BE4A2AA3BD3D50E3BE0BBA3EBA6B1E72BEA0C7103E950663BDD97B843CB7F3013EC972A63D82A8393D93651EBEE0516F3D621C68BD350F963E5B4390BDC72BCC3D7A6229BEE8B941BD00569F3D692D963DE7478FBEAFD239BE8346A73E97D408BEABEF353E5473023CDF80D43C236512BE334F3F3DF366253E1B0DA43E6990A23E0AA6FCBD53C2A3BCFB886D3E8887CB3D855045BE7755083E00DBD13ED597573E9D2A8E3EA4D6843EEBB2333D67CFBDBE01A8B43E6FCD173E87A472BDB07E50BDBA13B7BE2B3186BE1755E93DC493393EE24E57BEA3CFC2BCBFB84C3D62FE4C3EF2D4A73E8596883D046E4CBD9C7B463D63431C3D7A179ABDF535463D913CBC3E63329F3D2FB7FD3CDD78C83C8F92C13DAB6AA5BD6D4B5B3EA725F13CF1E0043FD307313EDFB97BBEB3168BBD463B41BEF427B13E5B25BDBE012D33BEE59792BDB0EC453E7DFFEB3E6CF7993E690E2F3ED98633BDF61A103E03C16FBE72766A3E403D5CBE928A68BECC9712BE56A00D3E53811D3DF75C9CBDB0C0DB3D6BC505BE5E3D343D43DCAF3D3B89473ECB33C13CF5BCBBBDCDD04EBB17A389BE5065083F34A0173E98F22D3E7374713CF78C323BE781C03E9325D4BD8479C6BDFFF1603E89EC343E707C18BEF2AFBDBD37EC30BD75F309BE19CA0BBE7A93AC3EC2FD9CBE9DC632BD1985933B59BBB8BD8F524FBE99743A3EF77D66BEBD34EE3E87B8633E5C380FBEFEFE083D930B12BECF02E5BDCD14BD3DE8CBE93DD5CB71BD10038E3E002A573E60B23D3EBF54643DA2C756BE27870DBEDF69D2BDF723773EE74C7ABE501FBB3D04C5053E85A21D3EB459943D09E6B9BD0FF153BDD565E33E6AB205BE83368BBDAF361EBE7599653ED80C27BECB453DBDF33ACB3D10633EBECB1A253EA8B2733DEF529A3DE6C5CABBB12E19BB28D23A3E9A088CBEEA827BBD1B8830BB4C07283E27DD813E7DAE593EA5D340BEAD0F41BE7FC50BBE1F5AF1BE2D7D5C3EF361303CB0346EBEA5A398BDF33F21BF58971BBD7B51CE3DB777D8BD400A633E3F0D9A3E9536A63E2D61D9BDC36628BDC76DC73C6B1D42BE6393013EEAD7A53EB7C6A2BEC2ABFCBD9ABC21BE27C8283EBBFDDCBDBFD7823E559679BDB31FA1BDD26BAFBE4CF822BE5A705C3E89A6B03E1CCF183D6AA3503E0DDDBB3EBBBA693E0A95C43D1CC409BEEBEF0D3D72328CBD0D11593D0FC32CBE22FE533E9253CE3E324FF4BD13E0C6BD27D0203E83CC273E7B8703BC7FC703BEC833873EBA0AD33D724B8D3E7D50F23C26C91B3E50C1DC3D833FC43C0F0E6FBEDBE8623CCAB0AC3DCF0D483EE4E739BEAB58BEBE63E8873D375B683EA24A843E2767203E474512BEF6A3BBBDD055CDBD3BCF433D6F6F8C3E3881783E4835C4BDC04192BE3BCD90BE9E7393BCDD79CDBD2B2ABA3EF47F95BE8B9BA13D3B6C573E43E61D3ED751BB3B2B5501BE2290603D540341BEEC97193E42B88C3E2B0389BD0BEEFABD939E70BE736E3BBE6050EF3D340BC0BEC069D23E23699EBE5751D53DBDC62C3DA8726D3B931671BD9687B2BE512F3A3E801AD9BC7FF5A03DBCD214BEE7C96FBEBBAC663D290FAC3AB3E5803D5CAA4B3DB27475BECB9D0DBC1512543ED7DBAA3E55CDB03DD261BDBE5373063E7384743D973A103D1005DBBC646A15BED744593E89CF2BBE2729ABBEBD49073E4EA99CBE33C03D3EF85A66BDD256583EB854E8BD2C9805BA0FE49DBD9867DEBEE62E32BEC8BE8D3EFC7E89BED53AECBD85A4B8BD35867A3A3A540C3D84AFA4BD57638DBECADE5A3D4CE1213D9D0B3ABD339B013E25BE8C3E1363C83B66D9833EA022CA3E22E7883D132401BDE993883E9CFDA7BDD841173E3654A6BEADA0F9BD1D8D6ABE2B5058BE9BBEAE3E8A3F5D3EAF0594BDC2372C3EC7CC273F8AA1313E92BFB13DA2736ABD398F853E36F78C3CAF8B88BEA888CABC9D8F56BD87EEEBBC6397243BDA79C5BE9FC923BE9B226BBE53BC743E74F94A3E45DD62BDA39E933E72B1FDBEDD3188BE9DCDDB3D3F7E14BE482B0ABFB297E63D37AE993E0FC0D8BD247602BE63FB9D3E019F253E4625C1BD7711E83ED7079C3CAF96413D1FDF2CBE56D4A9BD2AFC38BEBB17713D8D9FE8BD2E10B1BE77522E3D3923373E7840DABD121FE73CDEF98A3E9F27793D888DD5BC17588BBE8F6B0D3D4EE034BD37F4C1BCBB0BB73E57F7AEBDDBCE8B3DA5A6833D74D4C8BE930D10BEF6E89B3CB49F8CBDB13A863EC37029BD7597D0BE0298E13CBB2950BE989099BEF3EBC13EB85333BE80C9F3BD5276073E6765BC3CF5EB8DBEEF502F3B7219C1BE6F002BBE2A3B96BEF3AECEBC4F06A83E2F01A8BD2F474ABEA5A057BE0D48D7BBE3E63FBEB47A9C3D37C728BE22C767BE20E484BB5AAC103D58F0A63E39AACBBDBB76FC3D77BC0A3EFE2BC8BDC24DDDBC43B4763D1F8632BE1C078A3E637E8C3D4F06FFBD7067ADBE6F84193D72188C3EC40EAEBE8A8D0FBE537487BDA543D03E5074FE3D665E833EE536E4BDDDFF34BEA8B1DCBEEB302ABEDA3DFDBCD9BFC2BD174CD93E50A2D23D496B413E136849BDDFE7823EDB75A73D426DA8BE913B363E7853D5BBA127B0BE2B7D6BBEA1C6ABBEB932993D70BB46BEE23CE93D2A229CBDEB5E1F3E0BA3503E272A22BE411393BD6051AF3DD51196BE535E0ABF5B52383E327E3CBEAAE71A3EDB21483DCDF4CCBE5B7D683E987EECBCB071003D7FFD453E8EB892BD3BD4E2BD0E24913ED4719FBEE3309F3EA5A141BE4AE1973E5D6020BCF358AB3E1581BE3E831A1CBE",
      torch_tensor_32_torch.float32_7: "0x040000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_torch.float32_6: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_32_torch.float32_5: "0x040000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_8_32_torch.float32: "0x04000000E22C39BD7A7FC93D292E143CB98331BC835E363EF32AE23D1BA6FA3BFD83BB3D0390D63D70A01E3DEF13EB3DEB93943DBA9B2FBD6A1127BD5E3A9ABD452CE3BCBC91A1BB42648E3C02640BBDFD4E16BD5B6900BD5A7F1B3EEB7CB9BB333485BDB7CDD7BBEAE1643DBD0D253E4E023CBE8BFDE53DCAA07E3D950E6A3DE3CB22BE8A9EFBBDD1C0B93DB4D13C3C6FE847BE1F826B3EEAF1773D5FA5253DD2DAEC3D8546D23DD803C8BD2133013C6B64953DC3F330BEE5C74EBC67728FBD72278ABB6F33833DA5F0BC3DFB827DBDA4E0A5BD4DB3513CED21A43A581FF33CB1DA45BE157ADBB95BAAD3BDBBF3C5BDF702473C5492433DB785853DFBF1BD3D5B77C33D308A283B2E14AD3BEF16453DE872B5BCB5A1BE3DAC668BBD2B3308BE6146B43CA84D70BB4B862FBD3A9890BDE8CA2ABCD727113EB2B94E3D398015BE17798F3D2694BCBD13298E3DA64A053DBBB89F3EA24DE83C3680C3BD27ED593E7DE3F23C2B0D453E0AE18DBD5CEB46BB8B07BDBD54C6243B324379BE0D979DBDFDFCF53D0B6E62BDB63389BD2AAA353D124A72BCE35708BC93E6AB3D002E9B3D3EF4B23DDC3A41BDCAAED83B533E7B3CB7FE37BD37D141BDF7AA5CBD4A4B233DBF4120BED7DC193E7770FB3C035FEA3D81B9A4BDB294283E0B1DCC3D0674AE3D5EA4A53DB2839A3BDB2FC5BD1250B0BD01A7BABCA4BD8A3DF2E20ABE6F273D3DAA616EBD097E84BEF08ECB3C08A0223E499E963B9CD6A1BD335762BD48B2CBBDCC1D443DC025FD3A4C9031BC1B1B6DBE3C4AA2BC37E426BDFD5D9E3D97FBE83DABA7433ED2045A3E7F2ACBBC0D47CFBD38E3B43C5D44093E444605BE1F19373E7626043DCC02933DB6B7C1BDF7FCD0BBFD05E8BD3A63DEBDD7D8A83D2BF9923CDBD0573D2285F3BCCD964F3D174807BE8D0E29BCFF50A23D520880BD3F2F013D8F2C4A3CE0B5D7BCD24B83BD47BB3E3EADD756BD8DD14F3C1D2AEF3C3D2BC23C3028653D53E222BE03BF873D2537E0BDF1D7A4BD5FCD9ABC2054773EF26315BCDFCD7EBD20A391BD8F8AB7BDE072EBBB3B2A99BD3A31633D7F88FF3CB70B8ABC89E8A2BC586304BD0B272ABE0D1600BE47D6F8BD203B1C3EF808333C11C4043EDFC54ABED169A2BD1EBB1DBD8730D9BD1BFB333DA81F733DDC75B23DDDCE7EBDFA048A3D5DC9D23C6B3F88BD7B68743C87782A3D094437BD8DA32F3E501AAF3D38CBD4BDC5879ABE5BB550BDFA266D3EBCB41F3ECEED483E270F4C3EEFE32E3D035B0E3D95C0363DBF76DFBD052C713DE8BD6EBD3D55BDBDB7E58FBD57B65F3D556F693BE111BDBD63CB033E120D0D3BFFA7403DC8154FBDD92C2BBE410F4C3DBD19863DFB4EDDBD9055CE3D6ED1303DCB5A01BE179A13BEB7B802BD1DD51B39D769FABD96A320BDCAC274BD24D3923D531088BC12095B3CF71EA8BC98C2203A80B448BD",
      torch_tensor_8_torch.float32: "0x040000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_8_torch.float32: "0x04000000E367A3BD139618BEABDC12BD4348143D57A6BC3D55CB80BD9C43143CD245583DF92C003E007A9EBD2E7D93BE9A66F73D0529A23EE018693E3023B7BDA84B30BEDAD0BE3CE30DF13D60FAA8BE48CD46BC032E6D3EE73A053DE711A83D4A3BE43C96EA99BC68B698BE224F04BC27C9A3BEF70BE33E63A149BEBD23BF3EC88F513E26812C3EE12EC83EC2B9E6BD380D833D77557CBE2F63E03DF914073DC5155CBE5BE9323D1D26D4BD8F59ADBC7AC0CABE1BEB6EBEFBB4EB3E98583B3E2B53EC3DDA89E03D6CA08DBD778A2E3EDFC8543ECFD9C7BD4C0F2E3E257B733E1D000F3E86B2063EB76182BE985E083EBF9565BE80F349BECF99C13D1FAFF9BDB023D6BEBA5681BEC80265BE3081BA3D5444883EDDAEA43E819A96BEEFAABCBE83FE1B3D9676C63EDFC2EB3D035EDD399E5D90BDF84FD0BC169DBABD9E8F9CBDABB0323E55A2E83DB5BFF6BD6B9FA8BEA25B743E787CFE3C9F20D53DDEBD083C544A08BD9D6CFA3C700EB73E4EBB87BDA76F20BC90D3933E52BA3C3EC0F5AB3E318D04BB781E183E0246403CE2C6093E587C50BE5107BA3D9FAAE63D9906883C0F90313D7F613CBECF07F1BDAA5E17BE926563BD7B4F0D3AEFB407BE3865C1BC97CF6F3CD6EFBEBD4A05F3BD637F0A3ECBDFF3BDDBB331BE9566513E3328003DF433C3BC14D7143E330B10BE89BC12BEE06C993EBDF9233D3B90D53B7310B6BE5B14A4BE9D76CEBC6BE3003E75D4D7BD2F450DBC94BBC23E0276C9BDCA05DD3D477239BD10BEDEBE0A0007BF1C12A63EF0161F3FF3A3CFBDEE262CBC8200243E8A9F19BDD2D6EC3A5806C0BC6B8AE238FB3E1D3C43000B3E332B533DBF2FB73D33C9183E30FB2E3DB03B2ABD23970CBE934B9BBDF6C1833D3B91A7BEEE9DB13EC9ABC3BD53A4AFBD7F041F3D93744DBEF39BC1BDD329D0BDB2AEAE3DFDD969BDFBF2D83C925A4CBE15CF9CBE0565D63DEC0B9C3E02B8F93D43ED08BE959FCE3EFBB0073E0BD8BC3C4FFE223E6B1F6CBD0E5B893C10546ABE931532BEBF5AF2BD03E68ABEDA46C3BD3B191CBD275C6BBCB881863EFBFA813E2751C03D7CA2863E53AD1EBD6F940B3E57CEB2BCEA251BBDBDA06B3E6A6B49BDA048AB3DD42D90BE13E03B3C3D6472BD9861A7BE877EADBDC418BF3E9FA54FBEF30C263DBD6F6DBCE82DFFBCC2C4FF3DDD337D3DEEB1C03D944E8E3C5A0738BECFB4013D2B6C65BEC76DA53EC2BF5F3E5645943D09D83FBE5FC482BDFECB013EB83093BD8730463EFEFCC4BE69638E3D0B6E24BE3F7AA03E45CC27BE075F3CBE509F303EE0D0ADBD9A93393E483BD33D83ED0BBEDA46513D0FC1D6BDAF8409BF9C33B8BE6FB9A73DB457A93E37C3953D65A6ABBE7A5469BDF0BF5A3E4CF889BE03DCC83CF085CD3EDA6B133E5FDE1ABE7D5A603E7A53573E62C0BFBE479D7B3BBF9C163C3BE4AABD72A16EBC",
      torch_tensor_32_torch.float32_4: "0x040000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_torch.float32_3: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_32_torch.float32_2: "0x040000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_32_torch.float32: "0x040000006C58C03B7A98883C48E0C2BB2F7412BE2E6509BDBA2D96BD23A11FBEBB14BEBD4D197A3CD681A5BC2E252DBD7931093B2DA1A53D0D08C4BD3BFB44BCEFAE49BEED15253D27FAABBDD5F0B8BD139380BCFA05EEBCC792113EFB52B43B8F0C023E477B28BCC7BEC73B3D6A6F3D5FE8B63B584B433DE61E95BCA58FEC3C17ACF73DF0B2A8BDA047D2BDAD5F3A3D43231DBD1DB5263D1AB660BED87075BDE70864BDA9132C3C003E0B3D578E503D65E8B5BD760BA9BD92B5743C704F5F3DEF6CE6BD9F1FC9BDB5AB40BD3B1F12BE8BA4E2BD335A25BE1727833DC8CEB83D21BB3FBD4F5F90BD47BCC53DAF3E153CCCBF00BE2DB2A23CAB7C123DB888DB3DD3B08B3DC78384BDB978BABC31194ABDE494BFBA5F3A98BCBD5B283EDA3FCF3CF38A943C65C95C3C8385DF3B8FEAE6BA81F8A8BD05E4793D2944A0BBD37F1EBE5FF5BA3A302A063E817A3E3DE718E43D254DD53B67B6D0BD4BC6CBBD5B2BC23C5F91523D8761B7BCB93020BEB3EC903C937113BEEBB431BD2D2F0A3ED56553BDAACCF0BDFB090ABE49864B3C9F57873C2D245BBD5742563E5E5B333DA77B5ABDD3C3E53D7F97D73D20A0743D733954BD28F9F3BD8523B03D226475BD276E3C3E74AD213DC25BEE3D8FC18D3D188B65BEAA39FA3B35F88E3DBB62193E5B38993D7F7B1BBD8B67343D746B4C3E6876BE3DC320913D50A7FABD3D9DE43CF2E91ABE9CC82E3D9F95BFBD6FEA5FBB5FA2D23D79891B3DB09E76BCC11E1BBE0A372EBD6B97B2BDBF503A3ED0A8B43CB9481A3D08863CBD93ED4FBA625F233D13B06CBE48D5E73B4BA0A1BDD1D22B3D3FB792BDCBB49CBCA317AEBC20CDFF3DE9193EBD7D37E23B2A8F493DA442833CA31745BDDF562EBEE3981EBECF16DA3D7B1E22BDF46793BC1875BABD81ACB6BDD15724BEE7712E3D1EC501BE8CEF2B3CD00946BD98F887BDA08307BD08F97FBE62D38C3D3B55233DDDAD60BD680267BEE53D9C3D0A0009BE3B0CC13B2FF697BD82EC7EBD426B1ABDA691383E0FAC7BBC28287B3D7E7D033EA369F43DFD3653BB63B0923B4F6683BDCD7E563D17E9FD3DC06315BE9B05433DA294A83D6F8C183EE9CE253A685E1FBE559F0BBEB8589FBD186E053EFBB828BEA81FD73D66D4B4BDECD9203E070A8EBA8210783D34F89E3BC40BA9BA69C910BB2042753A08CC3B3D73D3CBBDFD0F60BC60278C3DBFC03EBEE819353DCB9819BE5AEC5B3E9A23ECBC3BC3043DB348473C95D672BCD05BD63D3D145DBD27F6C2BDF6263BBE181D17BDFB61ACBDF318A2BD53002E3D17620D3D5BE7D9BD8B46723E9F83BABDC4E3A7BDA8B4943D7267F73C259763BD3A9D573C48CA333C3773463EB72D763D55F22ABE130D17BEFB0F88BDF786DABC33A1CC3D212247BD20AFAD3C38431A3DF03CE23DB67CA4BDABAE853CA6651D3E1C051A3EEBF1433D5B99233E9B99923C17BB113E2771B0BD4BC382BCAB1259BD59D5083D5233A7BD531EEA3D8DE2673D93D647BCD741F1BDB67031BD63A084BDC204793DDF00B63B17F2513DFB6C7FBDF3AF2DBDE39570BCB3E5F7BB826BE7BD848802BD05C7BA3D3D8D843DA8AF15BDF7421CBE57513E3DE082713E387AE03D0394F33D0742A03DD5AD7A3D58658FBD26F724BB7C0414BEE2D2933DB6C30FBE608C6A3D333FB03D190D19BE8D0E66BDE76E413E88BEF9BD5FE5203DE3FE6ABEDC164A3D75DEAFBD88415C3E770DE13D3BFBC4BC5F758ABCFA89673EC391DDBD9B8249BE03D367BE2A9D85BEB0B8FBBC8428CBBD7D1AC0BC36F94A3DC74D0DBE5E00BBBC5906CA3D8821DEBD92DAB5BD2ACF833E07FE5ABDFBE44B3C6DF5C0BD55C101BEEFA6893CFDC6D43D1032F13CFFC2653D48DBC1BD5FDCB73CB720CE3D20045D3E43AD82BD2AC2EC3C8F8109BEF2B0743D6D602EBDDA0B8BBDD771F03DF102123EBB11C63D55D90EBE7D86C8BC5635303EABA41DBE562010BDC6B58CBDDAAD38BD2FAA54BEA8F879BD8B4700BDA00A5A3EF251CF3CE89C57BC41EE8E3D8950B7BD284D0FBD07E20E3DC5EF6BBD1BF026BE4CCD1E3D4017E13DDB5B343DBA10263E8231603E4C8647BD9ACB013EFE3EC73CFF5C513D73E7613D9976073ED628813D4722283C2B7B6EBD4F65673CCF01993D5BE1703CDD4DFABD885F94BC54E914BD5C290F3ED3023D3B402984BD35B99A3D0C1B0EBE7B714D3EE7DCB33DF078FDBD3CC92E3DD70457BDCA9CE83C6894383DC25B10BD52F6D1BDCFAAF7BD05FB083D3C0DBB3DCF1F183E28B0DFBD9D84703D8535A43C3EBD2ABE9F03F73C3B50DDBDBA04523EE3A7D83D9D1E103D2A5976BD80129F3DC71F61BDFDABAFBABBFC07BC8C72433DEA24D93D6C0110BCA3AC843DC7DB92BC3061633D8C26233D3953093C8F4BB4BD2791FE3BE7000DBD0D8D10BD6C7315BE42EE653D586BEBBD32E02D3C325C4F3D0F961DBED273543E2943B4BD331BA9BD1A272F3D1BBAF43D298842BE32879EBD0806C23D1313853DFB67C43D0B0E07BE07412CBE378094BE1B4693BD2E0E233D121DE4BDA8C1333EEE028EBDA71C88BD3B161CBD35F9253E8B2C5CBB171084BD9838F9BC9717D9BD7B4754BD9301E5BD4A01C5BDD5D7D7BC5DA97C3D7166413C9056C6BD9828EC3D450A54BED0B3073DBB90CD3D47BF04BDB1B4C4BDE715853D15C9F4BC3BC849BDE32595BD07F6143C9E2E403CD8C158BDA573CBBDDBAB133ECB0F7FBD76B731BE4202F3BD2240A83D1390A7BD88786A3D617990BD46B3A0BC3499C33D2BBD8CBDE85C29BECBB389BD04D7203DA4100F3E73AA71BBF82EC0BC91D5AFBC7FF42ABDAD67DE3B1557EE3D2C2F233E226EA0BD87F825BEE5AB1D3D1F09873DEB583E3EE593F2BC2FB38CBD165181BD87F033BDD508793C1B78D6BD2B7A50BD9D61E13D2A4FE43C3FE56EBD8B63E0BDAF6003BD3772A93C03800EBD0E1A0A3E29C1993C3356B73D4FF5E33C2535EC3D58D9933C0453183EAB25A13C55A96A3E29549C3C8F869F3C51E4C53D8F15F7BC57A92DBED089623DF5FB2CBC172B0E3D6DAF4D3BD92EB6BBB3FE42BE8F600B3ED03439BE7B5DEDBD6F91B73DE26CCC3DC7AB773D17B03E3C3F5BFA3D97C3CDBCB84DDABDC208FF3DC4BE383D95916C3DADD9C23BAC881EBC9B8B8D3E02B3EEBD362B403ADD47743C3876DABCDB4C4ABE27C7D93D0B57E23D80B5393C27490A3E6850F8BDFC5B19BE5A41063BC813D0BD3719BEBD95D0F23D7343C63C6B4C1DBDB459C2BD6BE9E93D5E514A3CD2E769BD4753EBBD57C3EA3DB1702EBD07E5D4BDF7280FBEF63813BEC9904A3DB4F796BC8F7D783D0CC73E3EB716BA3DF50BF23D4BF1BE3D03D6123D38BA16BD442D1ABE1F4A013EBE2A9BBD1B2732BE6BC2DCBBFD56523D31651CBD78CF7D3D5F86023E2A0F9DBDB4F314BE4B2C1E3E5F406B3D5DB2B33DD5BA13BD5305333DF6D6BBBDA5616C3D5AB0F83DC27296BDE387923DEB70FF3C6F8CDB3CD8C5FE3DB3463DBC44B6C83D0D2813BDBAD663BCF8BC2B3DDC0114BEEBC6063E4358E2BDC3113F3E97DB883CD561573D7DD424BEF01D353DB1B3C43C6DFFD73CF610043E935FB1BD6A33A4BDDF28173E8B6F64BE68C9FBBC377C1FBE88C01EBD96E936BEC8FA9A3D950B29BDEF88B33DCE5238BD0D2D493C1B4601BEA752E53D0FD709BE67F418BB5BFA21BCBFF6BEBD2F13A2BC9B911B3C1392BF3D152D283EEA8ED8BC03B01A3D1B089C3C721D6ABB6395AD3D6839DFBC408D733EBB6CC23D6BF745BC5558E4BD42593BBCFEA9103E8AE6323D9BCA283CA54CA2BC72896CBB26AA13BD9F7ECD3D9AC51ABEC011F9BD8701CFBD45E0FE3DA9289BBD6CF6813C3B9284BDDF36763DDC5DC8BDE960A2BCF5F7A1BDA8745ABDFDE7A7BC359CA5BD1347063D1B6D8C3DB1AF05BEC6698EBEC81FD3BCD4AC393D06482C3D7A8FEC3C83AF543E23DD383B2B33CBBDCFE3993D233D35BEC3DDEA3DB34CBFBD019EA23C0B291CBCD2ED4A3E03834ABDA58001BE10D793BD187E583CA9FD853C3773AA3CD84C15BCFFF22A3D7BF2653D343F463BC72D74BD592B10BE4A5081BD7072B6BD4D87F63D1378A63D23534BBD5292E3BC02A7F5BC65F2D13DFF9C99BC9410B23CEA19EF3B51960DBDB43694BD5840A63CBB84113DB30106BE18B0823DEF2CE6BDE3E032BE97C1563E1559FF3CA54AB4BCD7E7C03C13072BBE22F524BE130515BD671F643E826F5ABE6D05E9BDE61C19BE63562ABD4D6AEEBC2DEC22BDB67F1A3AAC06C93DB341093E5BD4573CDA626BBD3807F73A3EC49ABC84EDB63DB58920BD4F6614BE97A3B43DD4FC35BE4831CCBD1F5D3C3C8B41153E85C7E9BDF5EA16BE732F503D7C1B0ABE2F70AD3DDF83013D89D314BDD695813DCF40443D1D31EE3DE578E63C68C0A0BD020D363D7ADEA7BD160FADBD5F2652BECCE817BDF1EAC23DD8DEE5BD0B1153BD746535BD0FCDB0BCB1D611BE13CB983DDF93B13D5DBFC1BD0AFED5BD4D94723D399FAB3D24430E3DE6B00D3E2089D33D8F6B25BE7AD179BCC79252BD17A24BBEF9EA23BD4AFAAE3CF7F865BC8EBC0CBE09ECA2BD93AD33BE3BE740BE0DD9683D959483BC12EF0B3DB6B813BDDF8532BDB5AC50BD3B87BABD9D2975BBADE2EF3C9B0FE1BDC38100BE26D382BD4A7D8F3E230E3C3D960AC1BDE073B83D9E81973D0EB6A6BC6280CC3DC93C033DCA6FB0BD9B3FECBD88AB083CC6B78C3DF78BD83C601364BC8E41C0BD7455ADBB9E09223E62DC073D8B3EDEBDB54F993DB63A383E819C21BD597E28BDE17D8BBC303EB2BD5205DD3BAEB991BDA312583EAC3EA0BDCA1226BE52996EBD2349A53DAF09273D1ABAF2BBDC6991BCB3DE523D8442933B800B2E3DC3A386BC9F175C3C232C043E16E2C7BDD38709BD58F6763D8F422C3EAF1C923D28648F3B1B650D3D6F369D3D56F3313D4636343EAF07BDBC5077F93CB3C0BB3CF5E468BE3D09F33A9088F03DF084F83D957A7C3DFC4B1CBE9AEB9DBCB03466BD07115CBD85348D3D3384D73D5A5F353DDEE305BEF30A0A3D8C40133ECDFAC83CAC9AC4BD94394A3DAE733F3D284EF93DAC16B1BCA76FA4BB196A47BC9752E33CF20AD13D1099423DE2AC9A3D33FF58BDB33583BD05F6733C05BC7FBE8B1DAC3D414A0A3B4BD0C6BCE3E6F2BCC54804BEC2A6EE3C00CD7A3D2A73E6BDDE7D023DA5AA9CBD833017BEA39396BD2DD74DBC3DDCE43D8C524ABD380B15BE9D9DECBD358C4EBB1C93453EC801E3BC882E9D3C9BF196BDB519D6BDF22D15BE4F78CCBAABAC41BEF8718C3DA6DF153EB5CADF3DE6A11BBCAB80B33D03AFA33DBAED483DF5EC6DBEAFC8223DC64F04BE9369F2BCD20B8A3EA1A23DBDAD2EB4BDFCDBC8BDE32E43BCBBCDACBC4444ADBB1E590ABE11B9853DB7E50E3DBFFC003EFA4261BEF29B15B953582ABD5841EC3BC08A23BD874C613D0F40033EE2990ABEE8BF75BD6B14243EA376663DE8010DBE3FB2483DADE5EB3DD31AE3BCE3D1CB3CD122CCBCAE411F3E136C293E7B744B3C186609BE53A9493EED41753D7CD2853DED333B3EDCD518BD8F28B03D37E42B3E2D9529BD709C993C9BE9B93C996D87BC9AA4DBBD39D1903CBE2B9FBDC83F00BE38346CBE7513D23D9A09543D4C47C83DEA870A3D1706D5BB50317B3DB7623BBDFB28D13D4D32F7BC3FE198BD2341993C03DD633C380B003D12A60E3E1D6A03BD8BE8D63C667B0BBE2BBC1FBE9BEE5F3E3B5A393E6B58693C527D823E7343863E7969183B5DB67C3E2EDDC23C6E5F20BDFD7CF63D8A07B93D14E5AFBD8476B6BDCDD068BD5807CDBDA0EF4A3E727F2EBD",
      torch_tensor_96_torch.float32: "0x04000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_96_torch.float32: "0x04000000ADCDF83BA954823DC4CD243EA3FB163E1B820CBE2067DEBDFB9D00BE532BD1BD32F13C3E2FD60D3E639D393EC7FCD83C9795A1BD0709963D286DF1BD27C2663E2DBB893EE702A6BE2E379FBD2F55FA3D139E07BD651724BEE4CEC3BC37C264BE7BE7A13DED50673E82307CBE1F39D2BE2BCFE7BE733F38BEB373CA3EB74D0FBDBA53213E5BE755BE4FB6B23DBB4A2D3E45DB87BE87E491BCBD5223BD6BAA373E930742BE0BA73F3E0129B63E8351F3BD9A472F3ECBA000BD828BD3BD72091ABD02D03EBEB0F3523E741DAC3E268713BE53CD61BEEF6FE23CDA70263E0D1C633D9402483EF81295BD7F0CF03D24E224BE85CDABBED58116BF5DF4FB3DA3CD04BE3AC00F3E18B0E6BD08CA5FBD3089E63CEF61E63EECAFA23EAF9D50BE3275E7BEB08C76BE203DD2BD6A624A3DFCFD80BEC3335DBC7820B33ED2C8633E4BDE333EEA53F03D647F483EB599683E97215C3E2318BDBCAB0C193FF151063E0FD47C3D4D97BD3C4516B13E67BA703E4A06D5BD1F1A1ABEA1871C3ECB2488BD87F6C73AF45A29BE0F3D06BE6791553E03F9F33D2515B0BDA3A4B23DFDAA413D33F13F3E879655BE0155B2BD23C79C3EFD99AE3D01C04A3E297B97BEF1622EBEE03208BB86A7033D32984EBD9F5E1EBDE5E731BEE3F5063E42CE9F3D17912E3D3D80FE3DDFB340BE82C519BEA20EF8BD17938C3D3BAF403EA29C3ABD0A2BA83EB90F80BD3568053E2EF0C1BDDDCD93BD0F0E073DBF690D3DA34D5ABE4ED0C93D0F9609BD603C2DBE47D4C1BEA33949BEE256F93BB3CD083FDD81F63B3AFB973E1D2CD93DC35E3EBEAD35DC3C3BD1B7BE7643113E1036693D4708323E956C503EB98538BECBB5063EC54E753E0675A33D439D56BDED60033D5CA602BF77B8883E2D3C5ABE6B22723E9A93773E5E42BF3BEBA9953E86E7263E43194C3E9727DC3E8273753E2455953E6784AB3BC7E16EBE7331193D6E5FC2BDC5A5333E5025733D888102BE73A8E73D8796DD3C912FACBEA209CD3B5E2B3EBE9397333EF32B613E60CF68BE61170CBE8AC7C83DCAB289BE3F6B09BE178665BEEE243C3DB012A7BD8BFF95BE37AEA8BDCAD1B7BE20C15EBEFF0880BD5F8D89BDC96F0C3D7D2D18BD08670E3E7BD6A53D9B5091BC7DA9703DE00D4EBD9BB483BE8222A1BD23CB013E6FB92FBB469E27BEDA812EBDAB5DD8BD08E45B3EABC9FBBCD7F5FE3E83A09DBE959CBABE5EA0B4BD6B0C1DBDEA2C953DFF649A3DF08F70BEDAA1693E286E06BE6267A9BC7F09EBBE659877BD5F7C383D7ADCCC3E8F68A5BC250E943C989BDA3C7BCB17BE1886703E067388BB18962D3E83058EBEE79E8DBDB7098B3EAA20743DE7A3C43DE1400BBD457336BDB5DC133E3B76B2BDF73E4D3D218AB7BE9AE268BDEFEEB13EB168ADBE6561CCBD0B53D73DF5790D3DC72CC0BC6B9020BE0F47333ECF1615BEAB7F87BEBDE666BCA7A0A93D4091203E3B4D983C0FA4B03B082E31BEE5FB66BEB4449EBC18ABF0BDBDA76C3E2BA1B3BC8C548CBE6409973EEBD0E23EEB0502BECFCFE5BDDF8E2D3E5E201F3E4336383EDB176F3EF08B13BE0C4D063D43DF433E9A80713EFBAFE43DBB4806BD6B60A6BE2290853ECAA1CF3E9A5E97BD251400BDD8B8ECBD41C2A43D1AF136BE379546BEA026CEBDC268F83D47096DBEDFE2373EA382A4BEA2EB3ABE73ED01BE43DD20BDC24AF43C9920B9BE1586E83DA1D3943D159B0EBE20366E3E923050BEB787853E67FA9ABEE6DDACBDFB7C203DB4FA01BFCF48DCBED88BAEBDB7D8E7BD33CC27BE90B58CBEF1EB8C3E134E17BE9FE6CEBC9B9AA0BD97B100BF051DD7BDB5BFE83D191E12BF6B6562BE8FDF503DEE121F3DF2AC803EB848F43D4A51E23D8D38D3BDC33DC6BEC712FF3DB747DE3EC8B59EBE492521BE37CA663EA2FCED3EF959873E7839E93D5320193EA207E43E958DF5BDB3E9C2BDDF94FB3D5809ECBDB534F33D449B39BE2384D53EE9809FBC8DCD293EDEEE06BD615F8DBD8BF4CCBCFFDBDFBDD1FC9E3DFDAC353E84C63B3EA4E098BE4225F83D29AC0D3E53D6A0BCE3F2D5BD3FEAD03D472B8D3D2FBEA0BD20BB173E43F2F2BC3FCB143BECC3033EB7D2BABC45A65F3E993736BE919FA13E1711183E80149A3E6B5DA6BD2755E9BDC38BB83D9921483E93FC8A3E2B00F9BD6FD67EBE47FA56BD7AAC3BBEB6D19F3E25D32D3E7159063EB330413E68B574BEAE89BA3CBDF625BE77A6DABDB3CB053C2DA0593DC35F1C3EEE95A63E2361633D2D0D55BED837943EF39031BECD28763EECBE0B3ED398D73BF44E0CBE43E0F7BE7BA8633D39E2293E554DA03E99B948BE17852CBE9EC12C3E9C6344BE1CC5A73DA84603BEA8F3303EC33C7A3DC3FF26BD731C093E79EE333DCBA669BE564C3EBEFD39203E203302BE18A1ECBDB803FD3EEEDF8ABC46029DBE398A1B3E4F5F9C3D10C3A03CE393E43D4996A7BD4BE325BD355A9B3CA424A83EDB12043E8B73C0BE514DB7BD03BB553D926C753EE3A05F3CFC650A3C2BD595BD8EBBB43D3A65663EDDAFC9BDC21C743E0FE6BCBD0D53CBBC7CCA21BD8F018F3E27E3B0BD5006AEBD381415BE621527BD29BE12BD838F5F3E4F3CC9BCB7F2173DD8B1DC3CB23C233E029D713D57F3023E979EA2BEAF0C8BBD93D30B3E48B1D63D6E51A6BE73E3443D0848393DD3874D3C5B7D01BDE09A63BEC24DA8BE110CAF3E3D24ACBDFE4980BDCB5304BEB55D75BEC836F83C57782E3D3B256D3E5B8B81BE3F86B3BDC3440ABCADF3013ED0AB793E950C5ABECE5D34BD47CED93D94B1CA3DC3409ABE2C1326BE8E6122BD092DBB3CBBCAEABD118F813E60D275BEDAF4923E7D92523DC2D54C3EA332823BC79BB6BE855FF7BDA2DDAABED426C03D8BF88FBE3685A6BDBF04C6BC7366753D8B378CBEB345C43D0A1CC7BD9728893E6978123DBAE4E8BEADB9853E70BA923DBABA063D55808B3E62D7C3BE059DFEBCF4C63FBD70A9AC3C3A77DE3C23C6113E778762BDD6E4383D5750B63E0228E8BD857F8FBEE305B03D53AA12BEA73A7CBB703AD8BDD307D7BD5F25943E3999B13DE0D11A3EC14A2ABE8F8334BE1FFDB43C873084BED005823E14E021BE2BB9E0BD6469ABBEF71B5EBE3A52AEBEA3E6A4BEB4A89CBE1F22A73D3B0F47BD8556AD3D0F75A43C3BF89DBE14BC9E3E730F873B281EFE3DD3E232BD53570EBE0BB3423EC9DD143E073B4DBE8A5E9FBD38545BBE09B0CC3ECFE28DBE76F1A93EE518A5BE033C1B3E93100DBEBA5372BD1B9390BD082D5EBDE4EF8FBD2BA9E43ED6EC013D13D0EB3C7B3F593EF7BFBEBE1F6DCC3D7FFAAA3D5596C2BD099B223E3C458EBE98421A3E4B3B653ECD98B43DF7F78B3E8F3F21BEE76C0D3E2BC5C43CC48B023E42DCEA3B08768B3DAD8FD9BE3BC2AC3D72C4333DFE4291BDEB7889BEE7D31D3EC016DCBE98F8F1BD0F72D3BAC5D16FBE49DF413E9FAF9D3E4D778D3C82BC043DDFE114BE87EAB8BC5CD321BD59D48D3DE55A6CBE383F853E0A8AECBDAB3833BDF6583C3EEB9A753E9F9D6D3D150174BD529A7D3E1BE882BDFB78873D13BC433EF9ECC83DBE16143EDB3488BBED2119BEC13F823EAC38083D15925BBDBB8582BE239F063CA287023EF8DD4DBE80DFD93E2B62C43E8352473E657A7E3E4AA5EF3D41FD823E9D2C7F3D10DF753D0B5200BE2BD0B3BD8D0A59BE52729EBEA2C4E3BD62103F3D92BDB3BDC2BB42BDF355033EEDFFA0BD0F2A293D2FFCD8BEFA340C3E932FEC3D74240CBEDDAE73BDAD0C123EB818E0BC23D13DBE74CA00BDD772833D0BD2E6BD778DEFBB5B3C0F3E0A96003E292FC0BD25B85EBE976D99BDC7CE86BD672C55BEE84F41BEEA4E01BEA8B782BDAA1A7C3ECD0F4EBE023E1DBD834692BDC6C48BBEA39969BE5B7C24BE7A78533E63F91B3F8E8F2EBEF6D63A3E410E35BE551D0F3C4C6AC03C1CC133BEEC19A2BEDCCD48BA7796863E75C5B4BD9D9425BEA5B5363D6FD2313E8150383D716521BDF4923B3E6274D63D827EEABCBA247A3E3948A4BD1B6D7D3E69BFAB3DC5D0CF3E1AE311BD2387A13EA1B8113FE91D1DBEF213C8BEFBBE80BDDA461DBEFC6F83BDBB6B3F3EEA39713EF27DD7BD291F803E1D597BBEA807133C4BAA65BEBBB1623A9F4000BE33A28D3DAC442E3D3F4BAFBDC98B893EA82C533E58A2043EFB52063ECF20033ACAF7A73EADE03C3EAE8DC5BC36838A3D0F41213E196F123E4E898EBDF727123E619482BE7B786E3E04C1A53EBD47E73C60BC7FBEC7ECA9BDB5E9EDBD1975863DF3B1CDBD9594833BB79E02BF777233BEE71F683E7AE3A3BDD8ADDA3E8D66DFBE8AB06A3E9F70603EEABDCABD4BCDD73EDE49C33EA0A4D5BE14C349BDA008403DB568B4BD6DE4B33EE5DA483DE0126FBD2361913E1A43EBBCB8FD36BEBB62533D07983FBD25CE823D6AC14FBB57828F3CA41EC9BDB4AF973BA51D81BE1F840B3C78400B3E37D7C9BD3D81563EDF0DE53EF5AD61BEC3C6233F7F82983E736DA3BEC8A1EA3CC9E7143E7ACED63DCF9B9F3D2508E83C9B358FBD0B6FCBBE4F3A793E3A1DE6BD096787BD56D0223E07989B3EDBFC4F3E05E4C6BDB00E693E42E4F43DAFBE5CBDD91BAA3D062922BC6EE9903DE5B5DEBDF952843DCDCE733EB8D760BB87E1243EE91912BE861E923EE71BD23EA5505ABE557EB9BE832ACA3C9F98413ED9DF093E564235BE1A3476BD9A0E493E5B6F263EF2A3EC3D283AC33D3E8493BD047033BEFB04C43DF18805BEDBA331BDABCFA43DF528E43E43722D3E9B4F8D3D0CC0A3BEC77120BE12A5423D632355BE85BD943C2FED8BBE27D15CBE3508E2BD20AD9D3E62874D3EDBC522BE6ACE1B3F436F15BC598C39BC75B3533E22B30C3E3BDD463D3A2A5ABEA059F1BD6A41EA3EF8C293BEA8C5DC3DE3362DBEA5602FBE858A333E2F7D3FBD57BE08BD2C573C3EDF0DA4BE8532C2BD638157BEE1970A3EC957003E5103B8BDAB08173E77BDB3BECF05B73DBB1B06BE4ACD0F3E12B506BB08ADD73EA7C6C7BA6F0B073F5E90C93D0AC8663DC0B30FBD6F8BF93DA73A803EA816EFBCE593953DEF237ABEE4238ABECBF0B93D9F624C3D40065BBEBFB40BBEEF49AE3C5540C43D9D79EC3CC7F0ECBC736039BEDA248ABEAA847B3ED779023DAF6C01BE2247D1BDF313533EFE17ADBE38EBFC3D11C7133D5EC8243E40C9443EB3F29D3E4D1282BE0FE8603D9B73123E1AD2963E436655BEDB4C463C83E7D3BE98D63DBE05E751BE76E10DBED5D45FBE04D3863EBA7D2D3E360DB0BCDDD1243E97822FBBF129123C7521833D8526E83DFBD80A3EF7B895BD99FE2ABEF5A4EA3D0DA800BD973BA43CFEE9B13E5341643EC37C9C3E983FCF3CD3282ABE6DB12FBE23571FBF31D8253E0B3DF439374DE3BDE3BA2A3D7D2943BE4017D83D1005B2BE2F6C5B3C3FD7C53DD5D08C3E67E2F8BD275C00BC4D37FA3C6390CE3EE27389BE8296683EC5E48D3EDB23123E2759B0BE71259CBEA31593BD07AB733E6F9135BE1B7BE5BDC4902C3E4F4225BE1D639EBDEF4218BEC3EFC4BD30740C3EE3E8F5BDD4A90BBD23039D3EBFAD31BE8E9B92BCFD73A43DB266C0BE8FFBA53C8DD1D9BC054AE9BC1D5D873E97FFD13EC76918BE02F999BE6B7C2E3D1A8BECBCA069AEBD7F30A23D55F002BE38B90CBE5085953DE2BC943E23E486BE4E6E043EA71AA8BE874D1D3E3F6883BDBA79B7BEDFAD663EF7D045BEDD4E5C3D7BC21A3E54668A3E13D6BABDD2F603BE587F703EC9F439BEF0C9703E803572BE4228D4BE9835CEBDF06FD23D35C2C73C4BF6C13C8A5A893E126A02BF880F7A3DAF672D3E5D4AEFBCC02C053E326CC63E6F4DC83A1679A6BE277B423DC562763E2DBF403D295E3A3E0E179FBE0A9B403E8BF404BE96974B3D9E270E3E24748D3EB2AA6B3E6A1F0B3DBE4990BE7FB12C3E80FF77BDF361B8BCCFC7E6BDF188BFBEC01E4C3E68DF6E3ED744133E5304203E37CC3ABE61CD3C3E4F4F80BEE4269C3D748009BE106F673D2625A43D7649BA3CD768823E954F7CBD66099A3D0AD5573DB9F0B1BD601A18BED25FB6BD35577BBECFCA19BE030A94BDAF71EA3DE04DCD3E5DB8E3BE1BDD543EB95E123E27261F3FCAB476BE501ED2BDC76F39BEF37EBA3E5637273EAE68CABD4DD2F1BEA38BBC3D7659ABBE079A9FBDEBA8203D4F3188BE2A8B513E0F70E4BE8D3EAABE05A364BE3B3F043EAFF586BE2FFB18BEEE782EBB5C16003F28308D3ED82F87BE6A03323E45D0DFBEDD9D4DBD5BDE843DA57EF53D03CE1CBE721115BE6B292D3E28A5DCBD903B99BE9C36A33E3F97943D311DC03D205E673DFBB10F3F2F4B973EF02E4D3E085D733E9892AB3E444A2FBE9BA31FBD2F01BFBCFBEE9ABE8D1A16BE4BBDA93D3741713E255EE6BE27BC62BEF71D9CBEFADBEE3EA0CEEFBD7CC98A3EDBE277BC6049823D3295F93CA01B27BEEA89ECBD6FFB8F3EE5F60CBE8740D7BE08E5803DE53E8C3D2C809C3E9B99983EBDF0CC3DDA15B5BD229DAF3D0355703EDA1C5C3E5C3790BE18DA5EBC4B06ACBDC188B33ECBD691BE5275EFBD155AA7BBF8F93CBCF7DF9CBE139591BDBB4533BDED9BE9BD02754E3EEF8393BD47450BBD2A95E6BEFB13E8BDEAE21FBDE50D8A3E983EFCBEE82BE13D97D88FBE7BAF563C624A013E26B68FBEFF518BBD04F00EBEEAFA26BE7DDF1EBEA867163E67598D3D0FDD203E33FD423E1FAE053EA238FEBDAEFC9CBD6AA109BD890D3B3EEB9947BE5A31A2BED5DA38BE7FE4723D15CDCCBDFA1574BEE077A53C2B8C2CBEF125263EFF8DC7BD1BBF393EF34199BE665888BED2F5FABD31228C3E0F9857BD43624A3D8F85F3BD37760ABE874CA23E106DC93DE990A2BE81F5813EBA6BD4BD022B87BE3766D7BED1AA40BD68885EBD685B453E6695AABDBF6DB63D13348F3A40A81ABD31DA483E0F9CD93D27560FBECBEF8DBD43940A3E90F5DABCFB84CF3DA02CA03B65CAF6BD9D3788BE227C34BEE4401C3E50F8CC3C27BC723EE35634BC590F0C3E8C68B2BDEBA13ABDC38DF83E74A5203EDAC4623EEF19C7BDA75E58BE34062F3DF62D163EA35F1D3E6BA5D83DCA6C253EA7F1BC3EB35C723D322435BE3DE25FBD37D984BE18C5C5BD6F3CC0BD7A2199BEF053053D36514CBE1538153DF0D3513C6DF3423DE2EE9A3ECD767E3E92E290BE13BB5F3EDB89C1BE47EFD83C8AF8583E7B9920BE574720BE2328C9BEAD05AA3C6BC1A4BE2F5A3EBD78E6B3BD2D8016BD13FC103E5EE2163DD26D143DFCFAB1BD6F4C7DBD39CD383D4039EFBE5FEEC3BD921EEB3D8B43B33D4632A4BD2A3254BD8CCCB93D73A5B43B34D8C6BD5BD9CE3E905945BEB20DF9BD475AAF3EEE9F1C3EBDD2D9BDF3A8043EA470B6BE26623DBE1786A73E5BE7A8BEE895803D551FE1BD7D6DFC3DBC30113ED350BFBD676103BECB3F663E4363693D3754BCBDCA2D5FBCE89F963ED39476BD60C3E53EED4B86BE577607BE232C1FBDFB7A623D9DFF96BD92BBBEBD2DD11C3E57D9A2BD3394BDBD6FFBC53B4F15A1BE22E38F3E1AD7E73D837466BD078685BD129A593E57C468BEB25160BD4F204ABDA64405BDFD696ABECD84B83EF47984BEAF3B8FBDA4A11E3E4FD4813D00F45E3CD9838A3E25A242BDBF4C613E7011C5BDCEBF4A3E4BE4013D5767123FED2E183E65FD543EAAF59B3C2FB647BDEBE8C0BD3F73D63D678894BEF430B9BD0A4386BE3B7E27BE72C8F93D32892F3ED82C113E9239B5BD42FF2A3DA3D8513BAA42D1BC6329AD3D524FD2BD971E7ABEE2FBE9BC17DB083E4EB7ADBD446BB03DFD6F67BE3A5BD73D6BE9483B43940ABF583D2D3DB33EE4BDDBDF513D234F4E3EDFA63FBD939007BD4D97D0BE1778A63DC8A50C3EA6BA83BA57BC87BE03B44CBD9F37EFBE582D543E6071B6BD1CCE12BE1377CFBD43CDC83E7EBFAE3DC3B257BE2284B03E6FA4963E91AE9DBB235220BE70D65DBEA8FF5BBD7FCD91BEF7242D3DC4D42D3E9445213DB82F993D1F6815BFDD595BBD19391ABE895BB43D5B769B3E4B240A3ED058A83E307A4E3DDFCE703E4DE30CBE2B644FBEE0FABF3A9AFE28BE152D0F3E76BBA93DB384943D6D7A203D8F279CBEA34394BE6860B63EB875C13D921CF7BD59418ABE5F3DF93D52D5923C5343133CA91C94BECAB678BE03DF91BECB76173E6EDC1E3DDEC187BE1346AEBB50E26F3E5B6928BF6B62F73D18D926BB382118BDDF0C8BBE8AA650BC5A1D70BEFB0FD4BDC25D543D52052CBE20DE243E85216D3EA34EA5BEB3B40DBE70BE6B3D6546BB3D2507ED3D00C8CABC005E5FBEF57714BE1F7FEB3B8EEA433DC37D6B3D256144BE455B453EE33C943ECF04DCBEB3EF92BE7B0A873E1BA9953EAB6491BEFAB4FA3DED6E6C3E2DFF90BE75A80E3D0592B1BDB6D1AFBD40DD55BD8BEAB13C4017AE3DDD548E3E3829953959EA883EEC1D4B3E2AD30D3EE8328DBE4DB501BEBC150DBE99211C3E76999D3E439BFB3C0260AE3D21CF383E6B58B8BCD8F771BEF00EC03ECBF21DBEDB39E5BE2BB917BEDADD793ED73C5FBEF782603D3BC28EBE40FFDF3DF8C7D43D35D4D33D733D0CBEB70B963CF9F22ABE4308343D3D0CECBDE05239BC783B42BEF5C7F6BD9BED913D73A8D2BD5CD413BECD39FA3D759F6B3DB0315BBD35D169BE8E60813DF3D3D13DD50EC0BE078CDBBD16ABA43D776ED0BD5851C23C3B887B3DF30F5F3EFF233C3E276EE43D438DCABC379871BEC1E0983D3630B53E6B33073D30D3693E8870EABCD81510BDD0C04E3E3D5361BD5F82F2BEC778CFBD70E9663C7612B5BBBD2CE43E5B9C27BDA368A23B0786D5BE31E72C3C2C958C3D43C1FDBD5FB52B3EB32A173ECF3F9A3D2DE588BC5FF45B3D325F62BE240B803D0DCAB4BDBC548ABE9864A83D633012BE387701BE4F27DEBE6F31C03D47304C3E4C3A3DBE5AD0C4BEDBEDF23DC36B14BD4797FCBDAF0AF0BD8B8FBE3DD69B32BE626302BE6D52DA3E8769833D3C1D9B3D9B5E193E8A0594BE6955213AACE60BBE46F7A93D8FDB813D282B0E3E7BF9783EA762553E2613033E9F34A7BCD3A4443EB0584B3E67B6C1BE1088513DEC1F80BE78C7CF3D79A086BE876B2A3D50FCBB3DE2D677BE1F5BF43AEFC7943E239005BDEFBEEABD73530ABE9F1D0BBE7ED22C3E70843FBD0027A0BDC8322E3DF98D063FB5A23FBE7436B8BC1FF0C43E8625423EBA609DBE12FBC53D02940B3C53C3B23E435805BD924D94BB43DD613DAC4B8BBD9A047FBE54DB22BE55C064BE8B7C55BCE3686CBE78E1BCBDB2B3C2BCB24D773EC73EF0BD4BFAA1BDDD4D49BE8264A3BE3E6920BD36AA3EBE839088BEF91C193E48CB9F3E5D7D2F3E7B352DBEF34CFC3D56C817BD07409C3E978227BC3335EABD8B0D003C85D1483E8C879D3D7BF62B3E5301923E28066DBE59B91F3DD379BFBDC78DA23A472CBCBDBA6DACBE11DC89BE702A68BD89689C3E3DE4FBBB9800D1BC50B672BEAF19413EE46722BE5F12D6BD872A8DBE5F00B2BEA6C0303D87D6B43DDCAC0F3E2E761E3D6F99B13D8364BBBD15EE913D14DDA2BD1DF800BE83DB033EDE0E2DBEA06F5F3DFADA813EC063D63C774977BD190A05BDDBA575BD8BC5AABD99EE85BDD8C0453E53FF40BEB940933E63DA333D952960BECA6A9DBD386342BD1FFCF33DCDF48ABC39B521BEEF611E3E0493223EBD941CBEF9A0A83E8BA50E3E18DB493EDD1F4E3E41A60F3BF361103F364EC23EA1601D3CE7E7113E7B36853E5E1F43BE1BC5573E37128C3EFBA03E3EAE9694BE3F6310BD403D623E92E8EB3CE3043ABEF5C5663D277839BEBF48B2BEAF1A6B3EF1B2203EC3DA03BE574136BEA7B50C3F7F6809BEF7C3C5BD0F0B2BBD50688BBD17993C3EA060DA3EE7FE173E2C303E3EEBF891BC1D9274BDB79E48BDEABB4B3EE0AC173E5D37BD3D667C4ABB6F0D8BBC5B6E03BD3676ABBE663E14BE9117A23C3186253C8D0A1D3E858263BEEC1044BE8F7E4E3EFD6AA0BD125BA8BC284262BDE742FA3CBC992ABE276B433E209D673E776B053DCBA12BBEA703C3BDFDADF9BCDD6F9BBCF7B53DBE7FBA00BE423663BE194CA13DBBB35E3D9B8FD83D91251B3E0FB4C43D9AD051BEDF7C153F0105913DDD6B71BE1C9EC2BED8534E3E0AA7F5BE8E1301BE3B5FC9BE8842DA3D75E4B6BDA02BDABDE732C7BE0A63E23D7FAB9E3E1FA59B3BCAD25E3ECF7552BE671522BE9E348D3D4B8CDEBD7421943EB807CE3E1D76E33DA770C43D6CDD18BE93AE90BD45881DBEBE35A039FD697DBD02AC39BEF321783E59A7B6BD28C4883EC80DFABC74D73BBE07C89EBC27D275BDF3A0E53EF067073E0344C6BD70365D3E4CA238BA8A5EFABEB51A133E783E833E9506713E5FFFA5BD07B3C43E52F732BE82CF83BE4B1466BE7563D13E3B108FBE69D030BE78F1E23DEABA9ABE4DFA70BCA1179F3C2C56203BD309743EE3AC393E742499BEE72739BE448FB0BDEB0D183D6B7ACB3DC76A7D3DC6598A3D5790023ED62FB73D974A893EF84279BBCB86543E9A2EF7BD52D9DD3DFE9923BE8740B23DDFB23F3DAEDD00BDCE36003E9FA3D2BDA57CE2BE483D57BBDA9E72BDAB3014BE0DC56F3EB18B86BE761989BDAF27ECBD9B6851BEBAF991BEDF450F3EFB83773EE33A0EBE5CEB913DFF2C7EBECBEB1A3FC7CF843E048BC1BD40FF803D4FD2043E423F303E53409FBE44D0ACBED183AEBEE597953D23D0C13CDF0C81BECA8A69BE736A0E3EDB7A8E39D59F613D4FE9483E20BA92BE8D42813EC70F573DCB115CBDB8CB133E1765DFBDA0D623BE9B2AABBB5FBB093E93D13FBE271A003DD70B84BE54BD47BC1A30A33E847A2BBE1521883EB7CDB2BCCF8511BE8345053E1B6D003B7EF8C93DBD93C93D9D77B33D84601EBE95D21CBEC77EA63CDB2F9C3E6666BEBE4BBC413E7BDA43BE635B863DEDA99CBE11D1CBBD9D793C3E6D29CE3E07A39B3E2637B43D393348BE6AAF68BEAD8BFCBDA518853D3CF535BE906ED03E0B367B3ED528633D704D373C77A60A3EA35306BEC70CB03DB2531E3D6396F93D8BC6D6BD7DFF893D250995BD17BDA63E12393B3D559AEA3D231C133EABF8D2BDB9C3933EE60511BF77E196BC0215EC3DCB5CBFBEB2EF81BEA0CF783D0B2D03BE5B15BA3D74D205BEF77C263E4C96AC3D2B638C3B1713893C35F9EF3D2DF56EBE862F16BE3D98493DD5D5AF3D47DFBD3C275C5BBD841711BED75E963D03A8203ED03A90BE57E61CBE9E6EA1BE32B7E2BD939A2ABE43D74E3EED6C153BE3FC2DBD49A29F3D3095493EF102BD3D710E053FF57466BD9580CE3E7FFE673E564543BEACDF1C3E1C05B1BECCBA02BFAD2EB9BB251B0C3EFF3213BDDDDA48BE108651BE8A082CBD334EB83CB0D0EFBE07389FBD5850ECBC070B463D49E115BC5B32433D16F0263ED2DD75BD839E9C3E57D4083E60E51ABE9BA2BABDC332A4BECEC99D3E9BABF9BC4CB91CBE3ECA923C5D0E723C99789DBEA3AA82BE020883BD0491AABEC7399DBE0BF23DBEEB87323EEFF3D2BC1A3338BEE4514CBEC74FECBEE7F880BE5B9949BE9B6900BA381A103E0F0D013E787F243E2B95183D73AEC1BD08FE86BDDB15B4BD0336263EDDF2DDBE947E35BE36B4923D2EDC8F3E533564BE0B23FE3D272A063E7017DB3DD3A6133E145EABBE53D2D8BC28E73BBED4FCB6BD1C0C853E846501BE5BFE7D3E330A74BC7520053D2DFD643EB0B74F3D68AF133E94E9853DE7D75B3EAFC5853D8D9B55BDF0AFD63E737E893D6FD9D4BDD4F9B3BDE2E3E7BDFB8F7F3D0329033E0707D03EBFFCAF3EE7F0873E900CDF3DC764973E4D30AEBDB3549BBD7717E53DED00AEBE7D85263D0B39A93DA6F51A3D327F94BE38F072BEA7DD4EBE73EE4BBDEEB9C73DDFF50EBC116809BE3EBCAB3CF06D51BDB8AA4D3DA485463ED4D3C1BD3BCDB83D2B3FA1BE86CABD3EEE16823E9FCC3B3EDFC89DBE4A61F13D85E4B83C757B6D3E4335C7BD7A31033D1B8991BE0B1983BDE79C74BE4F09CE3CC2EF693D99AD12BF27F019BEB06170BEF0CD153E035B5D3D97E0043EA7C053BE8222C7BE1220AC3D962586BD2317E43E9864BDBDF422A7BB556227BE88F06CBE30333D3B3711B33DECFB0D3E7B57E63C4D8B85BE5B5D6F3E2FD69ABE6A8139BED2289C3DA1E03CBED3CB0ABE538F3B3E7175893E8B938E3E68E6DFBD0F1EC83DD6D4C5BCE7C6DCBE72E875BE72184FBE0F9F12BE902E47BE0FFC50BEC123253D5B9C0D3CF3DAB33DC3DEB8BE12279A3E2E130A3DB95EA73E509DF4BD10C627BD16AABBBE01DFA5BDDB46073DDFC4943EC865183ED36A393E25E7D1BDB0CEDEBE67113DBE9BF088BE8A93F6BD0263FE3D6E1591BEF3B72DBEF74B843EA6CB90BE53D08EBDA7C9D6BE207D7D3DF645243C0005343EA223BA3CACB2B9BC4CC295BDD0987A3E32045C3E5D0CEB3D07C8CE3ECA97743EEFD8D2BCC069E9BD7F7B763DC91741BE2D1470BE57AC98BD144A8A3E9F6431BE0053DC3DD5C76EBD4F0A273E62FB08BEC865DC3D496EA83ED5BF7DBE782293BB8B3F053D8060D93E6BFD62BE4EF68DBD47CF3CBECDBB4FBEAB3BEB3EDA048D3E6FA041BE344BC0BD74AC8B3B25A82BBCE760863EF7A8563E02DDA63E73DA623ED545D63D4397063E9044EDBD7D128ABE45D2A1BDD2649FBE0F2804BF4F22B73D23753C3D678AC93C5B16C03D4A6808BE5ACA443E127BDD3DEBF79A3EF9A243BDD797E6BDC17FB4BDCB60F7BD7B5D9ABDFB3CAD3E8B5EE1BD2F46B1BEED8290BDBB5AB5BD4D4A153ED82BD13DA06D6E3C83F462BE050831BD59D496BEF9C6C0BEA85E943D4FEF20BE2CA4B73E632A6BBED7DCF03C44620E3E0F691FBE10BA78BDAA48A9BE8A4C463E577E8E3C573A813EDA449ABE2AFACD3E7F2666BE0164223DA86792BE9D3951BDB1A917BE7C593CBB87963ABE6FC34C3D8FEB9ABE13D14BBC913733BE2C6E85BED842AD3ECBBE173EA73FD43D419900BF15B143BEA37C45BED3494EBE0597283E2634B03D32AE4ABD02418DBC569F063DDB83523E3A00A3BEC352E2BC6AA48DBE3D16EABEC43F41BE71F7323D773AA53EA3BC58BE8050A83C338B30BDC69D8C3D1536D43BDDB6143D103663BE069DA1BD65F479BDA55068BEF224D73D87F9A1BE7CE01F3B9700793D46C8B0BEFB9B643E1D3FC73D2E56043E8B921A3D3CAE12BE0AE5B2BE95C0B63DE4FDA93D7CFB34BE6DB3B3BDE991BABE53568DBD689452BEAEA008BE723AF43EB6AB10BE88EFAF3CC52171BDDC7483BDD2E2FBBDA757DA3DEFD1A0BD808DB33D67814A3EEFD803BEC3D950BE38DACDBB6F59343E9514D4BD54B41F3CD714EB3EBBEA95BE6EE233BE4521B2BD549F193FC412C83EA788A4BE40A21D3E3B6233BE0AA97FBE4D2518BC093A07BECA56E5BD661C433E66BEB1BDE80AEF3C1A93DABD93AC6ABE0FC855BC972BF1BE9825A9BE3BA7A93D67EE3A3D7D42163C67B301BF4871F1BE2ECC30BE333D753DF82E1DBA6B79213C32488ABDAC40313E233E57BEA0B83FBE8F75833CC95F443D077B853EB762083ECA69513DE6D614BD685B5F3E983CA93D1A464D3ECA8F0A3E1190333CD325C23D9ACC21BE2F9E49BE8304C33D62680B3C423411BD2C60933D3B5BDABCB9B5AB3D5220CFBD8F3FC5BB8F16893DEFA0633ED75EE63EEC3A893DFC5501BDD8C1523D49B48F3C979B623E17E5113CC3EC153E96701D3E42952A3EF0E67BBE45569EBD35DE043F986AD8BD9F47CD3D5CA4AC3DB74EE3BEC138203E4BFFD2BD9F7EC9BD3757FE3D3C15853DCFEE34BEC2B60EBE8D6270BD4AE92B3E60B56D3DB667B43CF4938B3E93A55EBEEB94DABEC03BAA3D853F723E03B695BEEBFC82BD12D68FBE9B6A0CBE19FD373EAFAC9CBE0A061FBE0B701BBE56BCB73CABE1003D141C113EE354BABE7BC5AA3B951B453D7AFA72BEC87557BE2B38263EA0E433BE5B79B43ECCEAA5BD739BE2BE9387253E9D6EB0BEE42635BE275B5C3E0C404A3CA0B9693DE49B87BE77D904BFAEBA8D3DC70F193D7062F1BDA8281BBE0DA7163FD1C94C3EC3DCBF3D1F842BBE31C895BD1F24A63EF0480E3F6140BB3E79C9803EDB75483DEEDE3B3EDA1BD93DF2339E3D25AE7E3D95F6713E8BB28F3E2AB6333EB22A5ABE37C619BEED19253DE3A589BE97D7053E0D16143EE038D0BB67EF873DA861DA3DDD430ABFB23BD43C0FA7783EC3A7D63DA49021BFCFB3A83DD83F1EBEE38E8A3D57D612BE835DFA3EDE6284BE4B2E92BD65615BBE74BA1E3EA77D1E3B8E2908BD3B41813EAB35063E7B21E2BD07A399BEC78BB9BEA3C125BEEBB7D33ED81270BE28C8ACBEAF3DA2BD9BEB81BEC0C2E23DC3C6AA3E3ADEE3BC786E2EBE0FCBCBBCF04BE5BD5D9373BCB64646BC77E3AC3E238711BE1D3C2BBD0F8E68BC4517CCBDEB58A5BE2A3AD2BE709C433EDBEC46BDAC7A933C2C7D23BEABAAE6BDD62F1D3BCA3B05BEBA55D4BDC30A3FBE45F6EFBE302F62BEBF2371BD70114E3D4683213D85AD553E048A123DAF34963D8E84463EDD07893EBAF7843C771238BE5FC5DC3DD3D3443DCB6A6E3D55EEF43DDBAF9CBC128D9CBEE83F28BB6459133E180FBA3CB2BBD43DED6DED3D1325273D9BD5843D0AB6693D8AD7EE3D0AFD6BBC33C40A3D46DB29BE7A0AD1BEC838AB3E72E5883D4B7D373E373A57BE2B6A06BD27DD68BDB538A73E7D8335BD738C40BECD2A3DBE4EE4973CEE9C85BE0F6A783A0A9BC13E0B49C5BEB33EBEBC3059C13DC007ABBEC230453E01FC363E68C755BC2775493DF235093E6A5FA5BD145AC13DA3215ABEC8F7FC3D8B574DBE1CFE083E8B4F043EF7A906BD521756BE1AA850BDC7F61B3D4B7F09BE3B5322BC998516BE36E9A83AD2727FBEC1689F3EF7EA46BE4AA553BDE7CB863D76264B3EB59E413E7DC75EBDD30129BEAB2C19BE933AAC3CE55837BD523FBF3D7C39AA3E486443BEAC73B8BD43F854BD859DFABCE6E4BCBDBC8E44BEA072B4BEA7C5B63E4BB0B7BEA2F8AE3D67C76FBEABCC02BD134D15BE042AC0BD5218963D7FE091BD59FDAF3E25B051BEDB8B00BA5FFDB5BC9E0820BEF5A678BD06DD183D03CC813E0C1B3ABE680AB9BD9DE8D03C30308E3EEAA85CBE1227A4BEF3D6043DFEEFB9BDC8E3F63DFA18883D273B94BE13E99EBD5D3583BE8B2F453E8F9D2F3EC0E5ED3D4F4CAEBD64D787BEA5CD6D3EE27897BD0F3296BE37620C3EC3A483BDE0D44F3D46350DBEA73C99BED8F0363E2C3F113E175E9ABDBEC3B43E2D14483E42975F3D92E88A3ED73DD9BDECFF18BEC32D413D28ECFBBCAC9C063ECF26E83D635B1D3E9E449E3ECD174F3E7D24173DF2B069BE25EE6C3DC0F967BE2BD9DBBDCAF0573E0E4784BEB82C8C3CE6E081BEE3F7523ED52081BED0D2523E7029D3BD5899423E2154413E9320CBBD27283C3D4B90803EBB0AEABE8D17D23DC6ABB9BE03BC913D5801C03CAD71FB3DDC8CB3BDB590053EC56B7D3EAF2DA4BCD761063F7BDB7ABED0C3833D3D30513EF20F10BD95532B3EDF1C86BDCFC2CE3D325AD43B99CC03BEF8B5443E1ADD73BDCF000ABE22E0BDBE4C8CC1BC508A8DBDD168863DAA8C653EBAB5E63E9FFF743DBBDD01BE8F12433E096B9EBE77B1803EB9D4483E2F52233E16C3043D508B9CBE854AEABC875D053E6315653DDFEFA83D461525BF42FE43BD977D4BBEC9D5183FF80CDCBDEAFFA63D3F087DBE94D2C5BDB0B190BEC74FD33E91F94B3ED756283E6671A9BD206E41BE292AC5BD8B40533EE389A8BE5229AD3DB085DF3E602D70BEA9F8CB3E0FF9DDBE73CDE8BDE517D83C1C7018BE7325653EAADEACBD9D66E03D3D54DDBE89EB133EADE3A9BE6F5E313ED7036FBC9086D4BD474DAABD7F4BB93DA0E7333D9ED6253DB36676BDB59862BEEFC64A3E21A6B33DBBA0ED3C6A95FDBDCFCF4DBECE2D09BDA3A03B3D90B9B7BD01A9AA3D0191BABE1F10883E7724C03DC6FA413EF37EAB3E3B76ADBC52DB9B3EE6178CBDAAD6873E74D12CBE3F8E823E7B3982BD42ECBBBE9F29A93D44DB18BE4D66EE3EEA740F3EA35C7A3EE35592BE814791BD072C833EF6BEC33DC1AB44BD922B833EEBF1BE3D4D42EEBED27779BDC930AEBE4D93E13DB743783E3CC2953EC354283E58AC9DBD4EF02A3E87E7D03DCBA4A6BD2B1CDC3DF94DBBBEA2441E3E8FF044BEE89631BECBDE4F3E4A02093DAD7ED0BDD66829BE5B41873ECC86803DAAB8E7BED0A8983E235B0EBE0FBE7D3E568B803EF64781BD97C83DBE791238BE05C2ED3D737888BE6743923DC4620BBD27FBA33E835748BC7395503E539C0EBEE380573C91B0B8BEFF64013EA02C973E87F0AABD5FB4043E0A7103BD4EE3BC3C735FA03EFE17A1BE625595BD0CB33C3EAA65103E279747BED693BDBDD7BAFCBDE762C2BDDD04BC3E1F0015BEF5457FBE52086B3DBD76153EC618093FED85D1BBEDEC163E1049313D95DED73DF8DA523B5FC3B93CC7600BBE48C5713D3DD5623E0B56BF3D94E3283E271D6C3E5B1C7EBD3188C6BCBB53DEBDD53F323E33E0943E5819A03EF9558C3EF947333E3D59E93D26682CBEF830093D9C8F16BEC3BDC63E5AB5253D1F62713E20D879BD652A2D3EB5CBD2BD054216BEEA445C3E1BCC893E356706BCF3A348BE181A0E3EA713B43EE420143E99AE363D323BA03D0B845FBEEDFA52BC4F7BB5BCA76E46BE3719813E27930DBEED564C3D3FCB63BE6B2867BD534FA53C3E709EBC45B1073E40389F3DCDBDFBBE97A0873E65E1BFBDA5AB65BE1FA0EE3DEADB7B3CA36FC2BC63E6733DA741B13CF4860A3E3459923E73E6B8BD0D947ABD7736AB3D71E8AF3D5F6E46BEC59BDE3E5D788EBE4337833E124DE3BDEADCDFBCEED10ABE1DD2BEBE7335CBBB93E91EBEFEAD8EBE18DBED3EF8F68ABEA759FA3B67552BBEEC9C4B3D2FA7C9BDCDE3E83EFC5E8E3C739BAE3E6FBB203E644A9E3D209966BE6A4DC3BCAB161FBD9FA6623CAACD02BE53D323BE515536BDE623A13EBB74F8BBA34EB63D12B26F3E3021833E6B2350BEB001103F0A69783DCDDF6CBEF3A629BCCF98373D3FCF9A3D58EDD7BC1B6D14BEDF42C73D0FA1863C076190BD46F58EBEBF8F91BE790C32BEAF35923EB08A9B3DCEF3853E57EE963D7843DE3AC9A2463ED31495BEC5CBD2BE2F88A7BE2F6F183CF7566ABEEAC855BC6B26823E7FD202BD8B68513EDB23003EDBD48EBEEF753BBEAA9B8A3DCC46333EEE31AEBD8A8DD83C8DFFDD3DE7E7523D274690BDDB299CBED28CE03CA72F3ABE48D9EB3D42B502BFA78231BE5DA603BE8E4AA3BE36912DBE4FEFAFBEFB2C3F3E6BB6DC3B6F62073DA794B8BDCB41AE3EEB0591BD4765DDBC107C91BE27E593BEB1A146BF676ADEBE002E5BBD4F9784BE79B02ABC97AA2B3EF21A41BC6A260CBEA5893DBD5A386D3D1B0DA9BDEB5A803D078C883DDFAF90BE727D02BE47F806BE1C7BBC3EF5629BBD5BC2DA3D4FD199BE0BAF983E285636BE159BF13D18227E3EFFD17B3D68E40DBE",
      torch_tensor_32_torch.float32_1: "0x040000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_32_torch.float32: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_24_32_torch.float32: "0x04000000A34013BED1628C3CB3C9273D008CF03D3B2495BDA601AD3D530F12BD85764EBE3D1C86BE435425BC0F70D13E6BE80FBF1258743EBB63A83D8D681BBCD6E7843E1B23F9BD3F7E0B3E13AB003D284188BCBB47C23C2165BB3E3A91053E63CA0F3DECB698BE3212603D64AFBD3E731CDC3DA2658F3E33DBC3BD9CBC073E9F8303BDDBC466BB58385DBE161DB33DE82F513E488CDCBD53E4EF3D12A398BDAAC8563D007BFDBDA4FFBEBEBED3213EFFAF1CBDC7E10C3D4B7668BE44BA1B3EE3A8C43A8207883D3AA8A2BD12ECF3BD7786DBBE77AC503EF735A8BC71F91CBDD3A2963ECCE40FBEDF396BBD5AF8F5BE9354B13DD7340FBC38DB5C3CC79DB9BEC2A1D73C9BFC57BEAD9C19BE11B9B9BE53665EBDD894F9BD6BA178BECDD5E23D1F6479BEC2DD733C2B9D51BE0A667ABE4F60AD3E2AF911BF8618AFBD3B86123ECA80B4BC40B2AF3DED29AD3D97A7913EDCC9963B059860BDA7AB91BD7FA03BBE37B81CBC2A9D94BD322E5D3E17982C3C05689B3A3665C5BEB188123E1B28BDBD9CE349BE8B22BBBDA7A2303F4F64A0BDF5060DBDCD85B0BD2BD9B8BC6F8E9FBD1BC140BE58D3613E7361F53DDEEA99BE36B1BFBC6F9E1C3D1D5777BD6381B53DD30E4CBDBBA808BE700F8CBE9A77CDBEEB40643E5C67393EF507F1BD410B863DF242453E3381C5BD23A250BE44070EBEA8EF18BE5B72C93E48358B3EEE3A353E8317B63E6B6A8E3E9420203E1AB8853EE07320BE02BBADBD8BF40FBED5F9C83E7ACA2F3E312C42BE06B623BD5BF3B93CC55AD7BE656EA7BE77F953BEBD5142BE470A31BDAB27383ECA06FC3D21C0BA3DE2D1A9BD8374C73DBB8D193D7301113E44439F3E8D40903D45D06F3E634E213E1744313B88A051BE53D692BEB2C2D9BDA5CCAABDC326133DFAF8563E43DD2CBD5703A23D82C3B6BECC879FBCEF74463D9FA7B4BDBCD5A9BD538A4F3E8FA608BEB7558D3D5D3BC1BE4A6DA7BD723D533DD9520A3D8716D1BDB332D13EFB16CB3D1DC96DBDED109F3C2FF192BE5FBBC23B4552073DCD8467BD7372803E46822FBE1796B7BD3B8E4EBEAFE3D03D2FEED53DC2F4CE3EA09E283D3626A6BEE4CC16BEC8B8503D90C9663E3779853EA734B1BD35920FBD9F8F99BEABCA693E48EC823EEB19123EBDE61ABFBF666ABCD768C23D2255B0BE848A313E3F75983E750848BD6DDC983E80BDF83DB2D5E03C2F83E43DA6FCC6BDE5BF9FBEB284D63C2F1154BDB0A1673E1C3126BECE64253DF2BFF93D88C0363EF70B1CBDAADD1CBE32C4513CF3EB89BD9FF0493EE731A53EC777013EE3DCABBE0802323E9F02EC3D69BCA8BD2E62043E8E561E3DDA0AA73D155D783E65906BBE4B40B7BB2FAD4C3E4B76243C8F7834BEC03128BE9C91263D7733E3BEBDC688BE88F7843D8AD4C7BC6E02BDBBD5D241BD52C4783DDE8A13BDD12D09BE68F3B9BDEE88953D8073D23D81A3AE3EB0A164BE5095F9BDBF3175BE0780813EDB075F3E0A4B52BE3EF18BBEDFD4103D635ED4BE32877CBBE2C3AEBCA266E43DAB1C5DBEAE1F93BE693E9C3DE3B7243E2A1ED2BEE16B843DA8636E3DEF3A073D982164BECE73A23DA031FF3BF849D53EE944C63D5B8EBBBA73F834BE645EB9BB82813EBD2F2831BD18D491BEE7092EBE50C45A3E87D21D3FFFB5ED3D8DE369BEA3C8383D77579A3D4BC6343E05D5D2BD482E1CBE9F5A85BD63ED91BD770B90BD046D1DBD2F50BBBD2D74563DDF35333E5ED402BE22E342BEA58C2BBED0F8D63C45D9403DCF0D18BE5CAA283EE5E3EA3C37092A3D62D3FC3BBFFAF9BD189D13BE29D98B3EA64145BE3F43F7BCCF7A873D7CF198BDCDD2F8BE3B50A33CAE599B3E2D4A5DBEDB8F42BC7FE9083E417239BE97B322BD942FA53ECAC573BBA2F55C3D20BEFB3D21563B3DD0C263BED348BC3D3810BA3BDB547BBD715CA9BEA4932D3E4F2B683ECA0984B91F309DBE33EED2BD380882BE76F1303CEC32C53D4886D63DF4B2283EBBA182BEF3F127BE90045A3EC96F84BD6711EEBA3C508FBD975AA5BEEF8012BDEAA050BE2BBB67BEC93F093E1346E0BEFDF1533B29E0C73E5D918F3D5609B3BD4A44633D9BDC5C3C6A8D63BE81704A3DC7EA303E138A29BEBB2C52BEBBA0713D33D3ABBEA329103D9E0BC43D84F09C3C6F045FBE23C0F2BDE7677EBDB5BD76BD07B380BE2F70C73E3F5B12BD4739923DEB17423DC5B830BD16A227BD34FA063E206E55BDB7CFC7BB4946C73D75CA513EAE930C3E3F5F963E2BCC9C3CC3D909BE8F1E6A3DB7A1DBBDE3541EBE727405BD351F5F3EB766E83D3F82AD3E305CE43E9B44633E2B02D8BD04CA343EBD116B3D0846ACBDBFEB34BD857CA1BE8B087B3DD93C83BEDA44EABBF30970BDDFFC89BD0AF73ABE42576CBDB3EAB5BD162246BCD3BDC4BDC5B9AD3EFAD2A3BE0F76C53D9ED3853EF00C2EBEC3BD6FBED32046BE3B88053E97801D3E6D3F25BE5DC14D3D0406053CE7FFEDBD9F54043E92038CBE294287BE20F5FBBC1019FC3DADEFA83E6B498B3C2640A6BE025EB63E06B998BDF9F03FBEADEFDFBD5F265BBE8D86913DC89A853E2DE79D3E76483F3E58D9E73C4F5AC93D9788BB3CF4E53BBEE40503BE6A01483D5882F4BD383E4EBA61B7403E244F923E63B3323DA00BE63D1303583E56FF38BED2EC2BBEFEF60DBE221E4EBD3E0541BEBA538D3E4787F43C4309F8BDAC1C95BD1DEECEBE9D28B7BD473A493E3FEC8D3EABAB8EBE199B26BDCE42A8BED64C353D86B38FBEE74C813E802D943D8A6E75BDBBD5143E7A83723E568739BD719AC1BD3D8FF8BC8BC9BF3EC2CE57BEAB1693BE4BC2C4BD3F0A47BD5F2F7BBE3B928A3E7B3E5FBE13D1D3BE78A5A6BD1A3B743D2BD07CBD6738833E9243693DABFEF93C980980B9085562BD70074A3D9D4AFBBCB67D44BD6594CEBD0CDE09BFFC78AA3EB788DBBE98E3D8BE5AFCBCBE12FE62BA6E7BA1BE39E7083EABBCE83C7F76D93E4327343E436DBFBD6F2B4F3EE87956BD47A2DEBD50E75EBE7385A33D498A2B3EEF26D53D85C27BBDF442823E9993A33C57517B3E379AC1BB1E8A163E33C494BAAD37053EA012B5BEB80FE43DBE4F023DAF758B3CCF9E043E5865793D230BF53DB30EA5BD6904433E843D80BD23CCD9BDB84AB23C3FD5903D19BA393D643C963D231F3BBE1A9F65BE53E519BE406D88BDC3D0213EADC054BEDB4B433E296F12BD775C823EB362DA3D23911DBE9F7D773EDB5AD6BEE3C3553D86A9953E54711B3E28EC943D6D9040BE0BAED5BEC70CCE3D8A8D8FBDAA7289BD681E69BDA55A87BE9B51E5396FEFA0BDA3B6683D1B53A23C1D0DF93D0336B0BE5763C9BE4F32833E5FDDBB3EC8F42BBE726A00BFB80754BE3F7B353D5839D93DB73DB9BD07E0223DCFF606BDFEC3A23EC0D68EBCA5C979BE3D2077BEA364843EDFB069BCD55FBBBC0E86A0BD3B0363BE27A95ABEE79F02BD1FDB683DDFC2423E485D24BC9B789BBE88534D3ECA153F3E51650E3F6325D63DA79F40BD2BAEB43DE744AA3DB26853BD963BAFBE61F6A53E0A70BA3DA46F833D983641BE50A1573EC68BA3BEBFEBB53EF9C404BFAB40AEBEE1A589BC2FBB6339EA6645BE95CF8B3E267BC6BEE3DB3DBE628591BEECED8A3EF32E213DAA78A0BD049DB3BEF018383E9BA24D3E37C38A3ECB9B5DBEDA78E3BC4151003EFFE4FDBDC23D81BEFFEA173D17A2BD3E7037BDBDC4A9A43D1FD6CB3EB33B133EB709D23B8DEA6FBDEAFAE03DFB4695BE30E200BF7F34DD3E144A18BE733694BC5D6A70BE168EAA3DD9C7103EB8A494BE2DB6A03E73E5B1BD95AFFCBD4D9182BD2F1589BE5D4D11BEB8A574BC6D4A913D4AA211BD697A9FBC3F96D03D20106DBE50F3CDBD6FBC84BE6700173DDBA057BE582E95BE18D800BEBB3CE03EE2D6D43D7F0C4E3EED8E50BEF45D9FBDE75F31BE7840F0BD188403BE5A8CDC3E0529983E404A5CBE23E2DBBD3AD41ABEFA6DED3DF77B8E3ECB64A03DB6112C3F68E78E3DB506503EAF05883EAFD115BE689E11BF03E334BECAE6D03D5F01873E6B60413EDB35A3BD11C5843ED3CF8B3EC1C6423EBA36F73DC02F77BEE0D35F3C7BE0943E879AA53D3CE585BE63E22CBC17061E3E774326BE9F1F933B62520D3EDE9C8B3DA483BFBDC30E36BEFD7CD1BD2383503E3BE20E3EAA278C3E4BBD3F3E10756E3E976E1FBE671930BEE95C383ECBB893BD9F7C8A3D977C3BBD0882633E509B4F3D0336EABDBF5B74BE5AB574BD6E60883D2479C4BD0E3C8A3E1D75D1BD6094053D454C993D0AA384BDE523FB3D0AB3EEBC7B5A75BEAF5FBB3E4581A2BE9BD22ABEACCD383EAA4838BDA143C93DF6E1973E285A5C3ED707783D2BA0A33E221B99BD",
      torch_tensor_50_32_torch.float32: "0x040000002F30003F6DB2ECBD481CE83C5016373EE77453BC8B6EDFBD507D06BD1B767CBE4742533E8D6C3DBE8EF305BE4B1BAEBDB862513D5E7AB0BE2F93A6BE3FE5D33D028C823DB14DBC3E6CB92CBEE997113EBE509C3E9D6C893D73019DBB4563453E4A9778BE358A56BC3AA23C3E0AF2F6BD5E6809BDC26573BE930D38BE9D95D23D17F34F3DB8BD8B3C6B80D03EB5CC95BDDC839C3D405651BDBA94803DEFE934BD7D8A193EA8E8293EDA52D9BE7772813E994AA1BC0804373DFF4B313D3160CB3DC43E24BE3081B53D48D3DFBCDB4D673E25F2C13D450C3ABE3D4512BE1D82043EB31C9D3CCB289B3D63BD363D4A94AEBD8398BABC1A8140BDA00C03BE56F841BD5335F43EB26DD6BDE1ED013E024C45BD01D720BC3F7755BEB8CF223B6BDA663E3F1F96BEE7BFEEBDAF036CBE976849BEBD91EEBD2552DDBE5320DABEBCEBB8BDEDA984BED311763C59589ABE1322FE3E70AEDB3E5C878DBE4B1EF63D10F2D3BE59552BBEE086003EEE65123D835A13BF2A9CE63D7D26783EDF47FDBD302BF93EA00289BB93E63FBE6358663E499B443DD1D9143EB5956BBE6BD15D3EE7ED61BE37422CBEE5FF0F3DC2F043BEF01FB0BD2791593E8308263E80293ABE5A39933D25AC0E3EFD18D23D32DAF83DC59F22BE0AD726BE0555D6BED501D2BC8B0C473E8837F8BD00FA4C3E08171F3EF35AA23D5B7862BEADCB2B3ED8D8843E1D2F943E55E467BEBA9ACF3E7DD1753EED4285BE17EC1BBE0B05ACBED536C5BD25C11BBCDD9FA5BD1366DFBB279C16BDBD61F63E92DB113D8709C53E21BCA5BDD264DA3E26D7173E8CF7B93DB6139D3EADD429BDC98F3F3E0D4276BCAD2F523D880977BD0985043E9482C53DEB86433E4863D8BE60BA303EC85B6BBE33B9B7BD89AF483A7F64E5BD2E52A5BEF84D5C3D1FC7BBBE02F482BEFF9FBCBE60055EBCF3809B3E5811823ED6CD2FBE32F9F8BC583191BE1EDE11BF57E7D03E46162E3E2B194BBE8664AFBC53BA823E9F4E9FBD1D263F3EB068883CA860053EDCF701BE588D71BE02B073BD10C5993D57E6513E87DCE03C3A49D1BCE02C0B3D7F52683D4064E83DEF15DCBD6F18C4BE7FE69ABE5FF3AC3EFF3DBDBE859710BE488B5C3EDC75933ED988C13D6B42CE3DC8C6BDBDE4B19C3CE87A033EDB37643D03E97E3E89A3A5BE930B0CBD5120B33D0F2F093EC56E0DBE304B963E641A3D3EBDD22FBD122D423D7D0A7C3DE2E1133EEFBBA83E83A6643E2792D5BDA57C21BE2B9100BD6BD2CB3D5E0901BE4AC264BCA9BE343EFD43E63DDCF10E3E181C143E1FC797BE13D24CBE85A22F3DCAB41A3F6A3D3F3E45756A3E5A09DF3B526A20BD55D316BEDBC3C0BD9765963EB8897FBE25A11BBECD24923EFFCE733E879DFF3CD5005E3E1334113D181E913ECFB7623E14F515BE23B967BE6F10F73B00EBD03B98A3C03E1B0D063E52D494BE6E06293EBF893FBE9778823E3C488CBEB382C63D7457903EA0EE78BEFBB50BBFB22E283EFC46B43EC59005BE9559663EFA41E63D81D8163E3369383E9C3A0EBE15AF033EF4488ABE3644A2BC8F0E96BDA88D593EC558FE3E56259DBCD008963E3F460A3EEAFD92BE6E80A1BE6B90623DD53DD83D478859BDD5ABBABE3F84F0BB431B93BD785B4ABE5512F53E4845A03D1F137C3ECE1C3CBEAF0B93BC0B4734BC42B96DBE82E859BC5ABA43BEE755A9BE19F00E3E17A4033D023CD63D17E8533CBF04D8BD0A37693E8E7EA33E9582913EF869983D70CF01BD0386EE3DCDC868BE177369BE2BE6F2BD78BE2F3E98BA853E9A8F6E3E03322EBE7856C8BDD55E1C3BD352403DB9A52CBD93689BBDF8ABAFBE0FAD603DEB84833EA2094DBEB53C63BEEAE28A3D231085BEF850D9BBACE50DBE4013B33D195838BD3E8D023ED0AB02BEBB0C23BEFBC136BEFB23FD3E681374BE0BBD6ABE17AE3BBEC2ED1F3DE3424ABDB839D0BD7858583DF08DF23EEB26A5BE8BBA693D130309BF88C66CBEFBF9CCBC3C50903DE392693E9CA99ABD9755E83ECEAE2B3DF3A7063E23725FBEFB6ECBBEE9858CBE28DEB13DDDC114BEDF66873E936E5FBDC982893D27680BBE3F2E173E55C2423E7C42983E9B9DC5BE230919BECAEDA5BDD2E252BEEA55EEBEF272603E03F77CBD2F41FDBD445C82BB24E284BEAD3C853E17D8113FABBD87BE631046BDFCE4C5BCB8356EBE06F42DBEF513E2BD503ED9BD1E8B13BE08DA603E936F1D3EBDE88F3EEDF3593E297A9FBE9BA46ABC2DB4DA3DB74517BEF5A2603E02DC1EBD4770B13E9DB4F2BEF4E313BE3485ACBE3854C63E722B76BEEB28533EE11B403CAD4C363D70B4D23D628D363E6D6F013D55EF58BD56AAC83EDE830E3E2748023E4F3F74BE83A0AD3C83CE783E7D5DCD3DF799B0BCDB1A00BF4D1BFA3D557CF63EDB704A3DE3F3FABD66B146BB5B19573E8427973E704AD93D720C993DF3FC5FBE8674CC3E6263F5BE7B128E3E1F9F463DEF631CBE65B7D83E71843FBE6967C6BCC7DAC8BD8BAFF93D895F92BE02784F3E883CE7BB11E81ABCB5153EBAAB00933DD321A03D571C1A3E4F03953EB308A63E79D9A0BD40528F3E01E1CA3E28E1CEBDEAEB85BECB5F033D4EF93C3E38C46FBE11D842BE4A15673EB90742BEC38A70BE306B583D5710C93D0F14A03D61CE06BE072D0E3CE1AF3BBE876190BDFD2B9C3D5D000FBD6F6C0CBEB2C3A93CDAF6F2BD33B8603E7750FD3DBFD14C3E3F84BFBD7BA533BDDFEDA93CDE8D3BBCBA450F3E06CD173D767D8EBED8A276BD9821F23DAB180DBEAD0B20BBCFB62FBEABDE163EEF4133BD6BFABB3D80C708BEE044EEBDF789F7BEB30D01BE4013A4BED30BD73E1A6A523DC2FAD33E0AE316BE3261743DEAA24FBE8A7608BCC1CD363EB710213E17F07CBE98376D3D28F0A6BE03F7183E2A2A793E5C451BBEE1B208BEBA2BFA3CAB8459BD7B6B01BE071C96BEE5BFBABD5AF51D3D444D073E99351EBDF7712E3E534C0FBD47553A3DEB7C2BBE52E424BDF32C4B3DAB3D45BE520F8E3ED34C76BE8D63CD3E42A0C9BDA87AD13E29270B3E60696ABD2FF2D0BDB26B873EBD3FCD3E959313BE6238653E9389733C58ED0C3FE77C593E281D2DBE9C021ABDE5539B3E2D11793E48E7883B13C75BBEF70817BECD524D3E23D35DBEF910213E8367C7BEC2D6BBBEC509B7BD056A713E1B3099BED73ED03C299AB83E7C13A2BE19CD80BD6956BB3DF58103BEC7C89FBD46FCA03E43BA46BE6D52E5BD9B7CA43D8F11713DC393B63D044E39BEF92F1ABD3FEA5A3E2898183DD294013E095C88BDC4A49C3DA4A5A6BE5FBFFC3C4D7CBABD008A6EBEC23F913DF86E55BE6AF9163E42A2F03DF221893DCDE3A63DAA7BC9BD19C7393EE3C9CB3CBF69B43DCF739A3D254E753EA281B0BE46B6C43EFBF4113E2DD8B2BE68D4C9BDD01CA33D9FD744BE2313DFBCFBAF9F3E104134BE5873BDBC2516033E9FC152BE45C8753D480D7D3E0B760B3FD34DD53DC337933E183DA03E13657F3ED77AF9BD8F44E13EEB3F983E8306F7BC5355903DBA8BA03DB4C939BE87D7AE3E72FCF0BD6BD5BEBECB23F03D2A0887BCD3073E3E8F68823E68C92CBD6A9FD13D8DEB7E3EB02F0EBEAB3057BE89083A3ED899CC3D9B45AD3DCEF4113B1B5A483D30BF48BE27E808BD9BF823BE43C3083DCAF4BC3D23BD7CBE678151BE52D9F3BDEB9D09BD25A0F6BDE1BF8EBE1D2A353EB20F8ABD779621BE4B52D23DBD1C5DBE198FB33EB67C3C3DD7736DBD826900BE52D3D0BC0D1B6F3D6106303EE380143EA1CEB0BE5F05CD3E130EE63EA5F478BDDAC1453EB491893E1B4C003ECC2BB4BE71DEB0BDABDBC53D1F35BF3E5723ACBC577A6EBECA7C6A3C64198FBDBF3115BE9C1A00BE371444BE69F912BB4FEF0EBDEB195A3C3F82213E651BAE3D0E4845BDB46B8F3A978E2FBD238D9F3E8B92803E45FAD13E2488193EE1DD88BEDC0716BD984970BDC9BBB8BD63606F3EEE03443EA38796BE031FB6BEA742903E4C60C4BD3F6DA43D7F579BBD94D736BE7D0EBEBBCD9AE4BD2C6C88BDDFCC2DBE4731CEBDB3D8A4BD779783BD7CD1173DEBD17FBED8145ABED9AC97BEFB0B453E33DA303CFB82A8BD99BDB03E93CD0BBEADBE803D4B19053E6A67DF3D350CAFBADDD5D73A2D7F203E4B9886BE8AC6EBBD440D0DBEC2A6CD3D6C14B1BE22BF023FECD2A33CF8EC26BE8D4AD7BDBF486A3EC1E21EBE27223ABDD25E09BE8E9FB7BC27CD02BE2B62393DA2F0B9BC7853353E36ADB1BEBF86EBBDCD3E8A3EFD09D23D016E15BD2DFBC3BE7B86823D8B2E9C3D5EA2C9BDF8E9183D0B8E49BEE70167BD45F9D63E10EFBB3D41240B3EC11A95BE9F0B073EB7F5FA3CF305ECBDDD9D61BD108743BE6786A2BD3BDEF93DF7C8363E531423BE6606C8BE28F6E63D77045B3E2F3CCFBBAA79833DEF99973E9E6695BC132F4FBD225940BEAE41AB3D48308EBE82C6433B14B224BEDA0E923D3826833E6EEF4BBC57D818BEDDBD99BEF6A2423BD35B6FBE8EE48D3E6D4FC0BEB8F0DCBDF381B53E32AE513DD7FCBE3D6BDD9FBE6AA3073E0274213EAC100E3EC8006FBE053AE93C7AD692BDCB05D6BE88F960BD6CFE2D3E8DC9673E4568D03D3BD5343E1DE8B5BEB998853E5D34CF3E4AA2F43E17D88CBDF07114BEC087AEBDEF96F73DD79A93BBE1D8933EAA0A3B3D732E38BDC25E8EBE07A66BBE75F4C63C7FF6B93D3A26573EFFD3D6BE61FF22BC38ADF4BC3C7E43BF6A2FD83E400B093B97618BBD384BF33D656C15BE592E203D4DD3ECBE0F5B94BDE275653D65F7643E13A5E13DC523A53D82CBEE3D9E2BA13D5D52F63E1B15D2BD6D8A6BBEEE8D19BDDB708F3E953F69BE1A5C5DBE7A84B7BE0A6D60BEB8A7953C6D0965BCFBC3E2BD2F97083E23DC22BE8A1966BD657EE13C958E7B3E008990BC1C6843BE42E054BC68494DBE306984BD00976D3E5FB97FBE49AE133E7E1D1B3E2055643EBAC8ED3D9BE76E3E2BD1683D919C26BEC5EAE7BCABC16BBD153910BE5BBBB73D22B6713D0C49A8BE9E729A3DBD06CB3E0446443E542D9DBECA42153E1B63103DC315413E5830C9BD7F68BB3D92F726BE104BDEBDC6AC923EFF828EBE025F81BEB4569F3DADAD7ABBFA64353DDD039EBD988861BE3212F4BD051B96BEF6F5103E17C853BEB990B2BCF513873D07E784BD19C141BD7656CABE62EC503ECF4031BEFE354A3DF81787BE353A5E3E28DB08BDFA3FD23EA7D19F3EA5D3193E13828BBD1D641BBE778BA63EAAE349BEBC6EBD3E9960B23DE59173BB403575BE25CED23E9391B0BE4FC401BD4FAD94BEA394E03E5C16893B4546693EE2B191BE73981B3E4818E8BD2AE893BD5334B73CC321853E9BF40EBE2AA70A3E59C28BBEAD0A773E0B1786BD3F89CF3DE561E4BDC823353E6B75213EC2B0233E2D0CD7BDD007F7BC8F1A703E82E9393DD21E05BEDFA274BD9BC4063C118083BDD0D8703ED88D46BE479B2A3E2BE5F03D686564BD04C3063ED228E5BDA85D5FBDD900A43EFAFA5DBE4E16A1BE839146BDD0A9BEBC6256F5BE6FE09FBE8F78E1BD62F9D93DC7BACD3D689E103F637A0CBCE64D3FBC978ED83D2F933ABD1FE445BEF00DDD3D678A2CBD2046103E76458BBED7AA813D24840D3E8A707EBE5771393E9024723DA70D4CBEABFC33BED03B5B3E794ACCBC696CC83DE6FE043EF121283E647B223E7D72B4BDB1C436BC050FF2BEDFC72ABD9FE418BE18A22F3EE0DDC0BDE0BC203D722EE93DD7DBA2BDA80BDBBD611EB53C7ECCA23E02F1583EEBA6FCBDC3F424BE638A50BE7A0696BE33552EBEE0AA42BE6ADB59BDE5C3ABBEC8214BBCCF53CB3D0A1DD13DF565F3BD37A5A33E16EB81BDF2C72ABE2D17DCBD3DD6723EFDF5803D3A92543E49E190BDA767B43E873433BEA2C33BBEEBCB973E382A3B3EFABD843ECAC0E7BD973D0D3E9146B83E27119CBE1523583E180B9CBEFA39D83C3BEA20BD0345AD3DC4A50ABF08BCC1BD327257BE2BA67D3E43883B3DCC5ACC3D4495AE3CB733C13EBBCD193E875CB0BE1002AABC84CFB93DEB09793C3A6D5DBE0E80AFBD7086EC3DFF85AEBD8472843E15BF0ABE239D993E55FE643EEF44813CB7982DBEA38317BED78B67BCB35F3D3EA9E6853D220C39BE6707F33ED543733D3E19C83D8B2FA23DA48EAFBE0329E9BDF3871D3E0D8AF33D6D17D73DFFE6813D290897BEFEBA27BED0863ABEC996A5BD035AAA3DAC8B893D2BC080BE8B46A63EF3FC9EBDEA1512BE31B7B83EA3F750BED0120B3E4DC22BBE9B3A0C3DB6BF36BE7813F3BDF76C0DBEE75C393EFD7E58BD258B363E9AD8FA3D6B6D983EB734A33E0739BC3DD795173F36A0A4BE520B953D23E65BBD7B3DE8BEB8C588BBF1F99EBE378C3CBEC7168E3EF9C4C2BDC7F0193F28A1D33D862A23BE478E613DB03BD6BB5700E0BC114BB6BEBFE6B03CA8FA053D522B58BE6F2B94BB37DB90BE001AAF3E6C6995BE56D68F3E92670DBD6F7A8D3BAAC868BE8B4C893E679A333D0F43813B7538703E7311F43D18E7073ED7955A3DD90B0BBD2567D8BB7E9700BEF1E343BEFB58A6BED5486CBEE1A0A63DE0E20ABECA8CA83EE3DF93BEBF809D3D1297D9BD33F3AABEC399C0BDBBCB84BE83D4293D885CE2BDFA76333E8E8089BE51049DBD20A7A93DC6879C3E5307A7BC2DA75E3CDAB4073EDC4E3EBC67DAF93D1FD7D8BC7D9351BDBF574CBC4D037E3DFC8A9E3D4B8BC83EFCF2043E73C8903CB3D1423EFDB8543EEF11B83D3FC2BEBCD3074DBE0D3CE4BD51CE05BE6A05003E4F188FBDB8063A3E866F263ED224F93CF7FE9B3DBD66FA3E1F1377BE5EED89BEF15B903D779E06BDA3ECD63DA72F6B3DA78DAD3DE6DC323E1707FC3DEFF3883DBACC593E44773E3DF51F06BE25B6EBBE23CECA3C1694A7BCAA17953EBDC33DBED502FA3E3F0374BDE3A3993E737A52BE171FDB3DB88ACA3D0B426D3E88F7CDBD2011E2BE057A27BE50C7AEBD51EC40B92ABF5A3D7061BFBE8E3B303E7A8B5DBEA3A8A73CFFFAFE3D2BA700BEB0EBB8BD6EE98BBD8373403EC20C543E7E6D363DB391933E9CD340BEF719CFBD1F2ECFBD30EBF23C9DC34FBE725FBA3C7B7E013EF1E6C0BE05D8BCBEEC2F943D934E22BE96DC91BE650181BEC80BE93DEFFEFBBD115A9C3E3C520ABE6DC05D3EE9C8C8BDF05E1E3ECEFA97BE1A82063E7C7D9EBE0B92F9BD0F4D023E815A193D7F0C9BBE7B3EBE3B3CFD043E677960BEC528D4BD3338B73D59C7B13DF01BCC3E2096CABDA56658BE42CA003D46A382BEDB25C33B97D7AD3EE2FFD1BD27B01BBE18D1D23D9DCE1BBE0FBA833E56453ABCFF6E74BEB53EEE3DB70F26BECA01CABE7B8229BDE1883BBD5FAF97BDA56AB23D4E67B6BD1426843EAF0F93BBD891723EA484353E9801F93DC150223E9BF256BD8B34143DD3B2E83B32F4F73C28EDD2BDDBFB0C3EC3D1A63D37A0DABB3327B1BD8446893E6883C93E82C87C3C066A033D8B9BD0BC4F70873D9823EC3E870054BE37B5A8BDC256F7B800DA6BBE7328B03D37D4B43E8C592FBE0D903D3E0771AF3EE56BD0BEF73F793D6AEA39BE866D8E3E9A94D4BD82CC393ED83E0F3DF08EAABD4BF03EBEE3713FBE838FE33E794385BE7C703FBDE7F7493E7964433B1734B03EFF9C5C3D6282563E6AAB51BE9FDAA6BD0EBCAA3D551A87BEDBB634BDC3978DBC583767BDF45043BC2A4B103DBD3DFF3DA7615DBEEE823CBE13D21BBEF3794C3EC530563E6042CDBEE0DFA4BE3FFB953EF7558ABE86B7AE3D3720AA3D4DC56EBE5D3AFA3D2957B2BE742F13BECF8BFFBBC3D8CE3DB32062BE1FE6003D50BCF33DCBCA7E3EEF8DACBADB8DE3BC2E231E3EE681903E669C9C3E4A4AF33D147433BE5F180C3E7FC80FBEA3C379BD8A20DB3C188CA23EFBD2803D63ABC9BED31085BE3256AB3E8FDF0ABD7A8DD3BE7ECABCBDCF4FCBBCB267C63D203F96BD439D59BEAA5503BE55CC4F3EC83D653EF341D83D1F50E93D87129CBCAE824C3E750EDE3E7723743EB368ACBDEE7F183D874617BEFDE0E63D9392243EF7C1A43E77D74C3E2D1CFA3D9FF0ACBE0A83013E36C4183FB5BF55BEC1F226BD99E12F3E22D8CB3EE9780C3E3283C03D356C563EC204BD3E3DBAE33C1D00CF3DEF0D1FBD1E4A013ECF7C7DBEA72F6B3ED8076D3D3C3D97BAF1748EBEE079283B7F59613E2ABB49BDA51755BDCA973A3E6F0002BE97C6FF3C1239773E6DDFA1BCA6D00CBED78E5DBEC9B0ACBD84133CBE8AD0B53DD7A75E3DB66B253EDA72193E2FA104BFD9EA3FBEC385F73D4B84B43E68DF1D3E81DBC8BC9C36B73DA0B8853D8771FEBD57F6273E8BA80C3EA2BD183E6889EF3DEB62EE3D6731013F345A99BCEC01353E33AE4D3E07D1443E81B6303E16B1AF3D8599F6BDD257DABC07BAA5BD78EAA63E4925C33C9DE96A3DB5C8B13EEFDB3EBE00CEE7BD85A8D7BD9672223E34AD8E3E9F79813D53FE5B3E95EAC8BE8F6972BE892ACB3CA2F75DBDBF5FE5BD8095B23E4F6D1C3EF34801BE3ABE6ABC5FE91B3C0740AEBD3FA7B5BD8E7A463E8B6755BA7BA452BEB80971BE99BF49BE824F433EBA4DB93D8F3E77BE83EAAD3D7B844ABBC06772BE5C06B73C455CE33EE70BA83EC3AB423E4B63E63D36FF26BE0FB63B3E0AE0503DC84BF1BDAC853C3EA3EBBE3DBB91ABBEB7DF3C3E52F467BE6F3CDA3DCDC021BEB51149BEC420BB3E0536023F4DB592BD95D56EBE35D784BD4F94AD3EB713D3BD61D01E3E365E343ECBC99A3D8B04253EAF8B6F3EB71E353E0D7D0ABD4A6FE83EA78EC23D5BE5C93D220068BE47C138BE1DBF94BE578912BE2A8AD53DD75BE7BD2E0A83BE82F9243E92D7FA3C8D900FBEFC170EBDC2FE4ABDC8C603BD6A07CB3CD2F288BE4DE3F6BD035CA7BE9B2DCD3B738BA2BE7B4A043E7080A8BEB31C29BE70057EBDA709263EFD46793E85A75239535863BEBF8A81BED21FA5BEDCF82ABE3250CD3D5F08B0BC0AC4C7BD20F661BDC74B5ABC74F0B8BE47D4ABBD7D8C223E0FD1E23DF0288B3EBFC98ABD1D6DA53D606F92BE1A099EBDA90333BC72D33B3E5DD013BEEB1EB1BCAB9619BEA264E13DB249FBBE10025A3CC0D5793E9273263ED67D3A3D67DD5A3E"
    }
  }
#-}
