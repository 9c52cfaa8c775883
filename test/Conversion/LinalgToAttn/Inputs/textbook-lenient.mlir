// {"layers": 1, "causal": true, "options": "", "copies": true}
#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map2 = affine_map<(d0, d1) -> ()>
#map3 = affine_map<(d0, d1) -> (d0, d1)>
#map4 = affine_map<(d0) -> (d0)>
#map5 = affine_map<(d0, d1) -> (0, d1)>
#map6 = affine_map<(d0, d1) -> (d0, 0)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map8 = affine_map<(d0, d1, d2, d3) -> ()>
#map9 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map10 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<?x2x?x16xf16>, %arg1: tensor<?x2x?x16xf16>, %arg2: tensor<?x2x?x16xf16>) -> tensor<?x2x?x16xf16> {
    %true = arith.constant true
    %c1_i64 = arith.constant 1 : i64
    %c2_i64 = arith.constant 2 : i64
    %c0_i64 = arith.constant 0 : i64
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c16_i64 = arith.constant 16 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant dense<0xFC00> : tensor<f16>
    %cst_2 = arith.constant dense<true> : tensor<i1>
    %c32_i64 = arith.constant 32 : i64
    %cst_3 = arith.constant 4.000000e+00 : f16
    %dim = tensor.dim %arg0, %c0 : tensor<?x2x?x16xf16>
    %0 = arith.index_cast %dim : index to i64
    %dim_4 = tensor.dim %arg1, %c2 : tensor<?x2x?x16xf16>
    %1 = arith.index_cast %dim_4 : index to i64
    %dim_5 = tensor.dim %arg1, %c0 : tensor<?x2x?x16xf16>
    %2 = tensor.empty(%dim_5, %dim_4) : tensor<?x2x16x?xf16>
    %transposed = linalg.transpose ins(%arg1 : tensor<?x2x?x16xf16>) outs(%2 : tensor<?x2x16x?xf16>) permutation = [0, 1, 3, 2] 
    %3 = arith.muli %0, %c2_i64 : i64
    %4 = arith.cmpi sge, %0, %c0_i64 : i64
    cf.assert %4, "unimplemented: dynamic negative broadcast sizes"
    %5 = arith.cmpi sge, %1, %c0_i64 : i64
    cf.assert %5, "unimplemented: dynamic negative broadcast sizes"
    %6 = tensor.empty(%dim, %dim_4) : tensor<?x2x?x16xf16>
    %7 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%6 : tensor<?x2x?x16xf16>) {
    ^bb0(%out: f16):
      %119 = linalg.index 0 : index
      %120 = linalg.index 1 : index
      %121 = linalg.index 2 : index
      %122 = linalg.index 3 : index
      %123 = arith.cmpi eq, %dim, %c1 : index
      %124 = arith.select %123, %c0, %119 : index
      %dim_17 = tensor.dim %arg0, %c2 : tensor<?x2x?x16xf16>
      %125 = arith.cmpi eq, %dim_17, %c1 : index
      %126 = arith.select %125, %c0, %121 : index
      %extracted = tensor.extract %arg0[%124, %120, %126, %122] : tensor<?x2x?x16xf16>
      linalg.yield %extracted : f16
    } -> tensor<?x2x?x16xf16>
    %8 = arith.cmpi slt, %3, %c0_i64 : i64
    %9 = arith.select %8, %c1_i64, %3 : i64
    %10 = arith.extui %8 : i1 to i64
    %11 = arith.muli %9, %1 : i64
    %12 = arith.addi %10, %c1_i64 : i64
    %13 = arith.cmpi slt, %1, %c0_i64 : i64
    %14 = arith.select %13, %9, %11 : i64
    %15 = arith.select %13, %12, %10 : i64
    %16 = arith.muli %14, %c16_i64 : i64
    %17 = arith.cmpi sle, %15, %c1_i64 : i64
    cf.assert %17, "must have at most one inferred (negative) dimension"
    %18 = arith.muli %3, %1 : i64
    %19 = arith.muli %18, %c16_i64 : i64
    %20 = arith.divsi %19, %16 : i64
    %21 = arith.select %8, %20, %3 : i64
    %22 = arith.select %13, %20, %1 : i64
    %from_elements = tensor.from_elements %21, %22, %c16_i64 : tensor<3xi64>
    %reshape = tensor.reshape %7(%from_elements) : (tensor<?x2x?x16xf16>, tensor<3xi64>) -> tensor<?x?x16xf16>
    cf.assert %4, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %5, "unimplemented: dynamic negative broadcast sizes"
    %23 = tensor.empty(%dim, %dim_4) : tensor<?x2x16x?xf16>
    %24 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%23 : tensor<?x2x16x?xf16>) {
    ^bb0(%out: f16):
      %119 = linalg.index 0 : index
      %120 = linalg.index 1 : index
      %121 = linalg.index 2 : index
      %122 = linalg.index 3 : index
      %123 = arith.cmpi eq, %dim_5, %c1 : index
      %124 = arith.select %123, %c0, %119 : index
      %125 = arith.cmpi eq, %dim_4, %c1 : index
      %126 = arith.select %125, %c0, %122 : index
      %extracted = tensor.extract %transposed[%124, %120, %121, %126] : tensor<?x2x16x?xf16>
      linalg.yield %extracted : f16
    } -> tensor<?x2x16x?xf16>
    %25 = arith.muli %9, %c16_i64 : i64
    %26 = arith.muli %25, %1 : i64
    %27 = arith.select %13, %25, %26 : i64
    cf.assert %17, "must have at most one inferred (negative) dimension"
    %28 = arith.muli %0, %c32_i64 : i64
    %29 = arith.muli %28, %1 : i64
    %30 = arith.divsi %29, %27 : i64
    %31 = arith.select %8, %30, %3 : i64
    %32 = arith.select %13, %30, %1 : i64
    %from_elements_6 = tensor.from_elements %31, %c16_i64, %32 : tensor<3xi64>
    %reshape_7 = tensor.reshape %24(%from_elements_6) : (tensor<?x2x16x?xf16>, tensor<3xi64>) -> tensor<?x16x?xf16>
    %33 = arith.index_cast %21 : i64 to index
    %34 = arith.index_cast %22 : i64 to index
    %35 = arith.index_cast %32 : i64 to index
    %36 = arith.cmpi eq, %21, %31 : i64
    cf.assert %36, "mismatching contracting dimension"
    %37 = tensor.empty(%33, %34, %35) : tensor<?x?x?xf32>
    %38 = linalg.fill ins(%cst : f32) outs(%37 : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %39 = linalg.batch_matmul ins(%reshape, %reshape_7 : tensor<?x?x16xf16>, tensor<?x16x?xf16>) outs(%38 : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %40 = tensor.empty(%33, %34, %35) : tensor<?x?x?xf16>
    %41 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%39 : tensor<?x?x?xf32>) outs(%40 : tensor<?x?x?xf16>) {
    ^bb0(%in: f32, %out: f16):
      %119 = arith.truncf %in : f32 to f16
      linalg.yield %119 : f16
    } -> tensor<?x?x?xf16>
    %42 = arith.cmpi slt, %0, %c0_i64 : i64
    %43 = arith.select %42, %c1_i64, %0 : i64
    %44 = arith.extui %42 : i1 to i64
    %45 = arith.muli %43, %c2_i64 : i64
    %46 = arith.muli %45, %1 : i64
    %47 = arith.addi %44, %c1_i64 : i64
    %48 = arith.select %13, %45, %46 : i64
    %49 = arith.select %13, %47, %44 : i64
    %50 = arith.muli %48, %1 : i64
    %51 = arith.addi %49, %c1_i64 : i64
    %52 = arith.select %13, %45, %50 : i64
    %53 = arith.select %13, %51, %44 : i64
    %54 = arith.cmpi sle, %53, %c1_i64 : i64
    cf.assert %54, "must have at most one inferred (negative) dimension"
    %55 = arith.muli %21, %22 : i64
    %56 = arith.muli %55, %32 : i64
    %57 = arith.divsi %56, %52 : i64
    %58 = arith.select %42, %57, %0 : i64
    %59 = arith.select %13, %57, %1 : i64
    %from_elements_8 = tensor.from_elements %58, %c2_i64, %59, %59 : tensor<4xi64>
    %reshape_9 = tensor.reshape %41(%from_elements_8) : (tensor<?x?x?xf16>, tensor<4xi64>) -> tensor<?x2x?x?xf16>
    %60 = arith.index_cast %58 : i64 to index
    %61 = arith.index_cast %59 : i64 to index
    %62 = tensor.empty(%60, %61, %61) : tensor<?x2x?x?xf16>
    %63 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape_9 : tensor<?x2x?x?xf16>) outs(%62 : tensor<?x2x?x?xf16>) {
    ^bb0(%in: f16, %out: f16):
      %119 = arith.divf %in, %cst_3 : f16
      linalg.yield %119 : f16
    } -> tensor<?x2x?x?xf16>
    %64 = arith.cmpi sge, %1, %c0_i64 : i64
    cf.assert %64, "negative values not allowed in new dimensions"
    cf.assert %64, "negative values not allowed in new dimensions"
    %65 = tensor.empty(%dim_4, %dim_4) : tensor<?x?xi1>
    %66 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel"]} ins(%cst_2 : tensor<i1>) outs(%65 : tensor<?x?xi1>) {
    ^bb0(%in: i1, %out: i1):
      linalg.yield %in : i1
    } -> tensor<?x?xi1>
    %67 = tensor.empty(%dim_4) : tensor<?xi64>
    %68 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel"]} outs(%67 : tensor<?xi64>) {
    ^bb0(%out: i64):
      %119 = linalg.index 0 : index
      %120 = arith.index_cast %119 : index to i64
      linalg.yield %120 : i64
    } -> tensor<?xi64>
    %expanded = tensor.expand_shape %68 [[0, 1]] output_shape [1, %dim_4] : tensor<?xi64> into tensor<1x?xi64>
    %expanded_10 = tensor.expand_shape %68 [[0, 1]] output_shape [%dim_4, 1] : tensor<?xi64> into tensor<?x1xi64>
    %69 = tensor.empty(%dim_4, %dim_4) : tensor<?x?xi64>
    %70 = linalg.generic {indexing_maps = [#map5, #map6, #map3], iterator_types = ["parallel", "parallel"]} ins(%expanded, %expanded_10 : tensor<1x?xi64>, tensor<?x1xi64>) outs(%69 : tensor<?x?xi64>) {
    ^bb0(%in: i64, %in_17: i64, %out: i64):
      %119 = arith.subi %in, %in_17 : i64
      linalg.yield %119 : i64
    } -> tensor<?x?xi64>
    %71 = tensor.empty(%dim_4, %dim_4) : tensor<?x?xi1>
    %72 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%70 : tensor<?x?xi64>) outs(%71 : tensor<?x?xi1>) {
    ^bb0(%in: i64, %out: i1):
      %119 = arith.cmpi sge, %in, %c1_i64 : i64
      linalg.yield %119 : i1
    } -> tensor<?x?xi1>
    cf.assert %true, "mismatched size for broadcast"
    cf.assert %true, "mismatched size for broadcast"
    %73 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%72, %66 : tensor<?x?xi1>, tensor<?x?xi1>) outs(%71 : tensor<?x?xi1>) {
    ^bb0(%in: i1, %in_17: i1, %out: i1):
      %119 = arith.andi %in, %in_17 : i1
      linalg.yield %119 : i1
    } -> tensor<?x?xi1>
    %74 = arith.cmpi eq, %dim_4, %61 : index
    cf.assert %74, "mismatched size for broadcast"
    cf.assert %74, "mismatched size for broadcast"
    %75 = tensor.empty(%60, %dim_4, %dim_4) : tensor<?x2x?x?xf16>
    %76 = linalg.generic {indexing_maps = [#map7, #map8, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%73, %cst_1, %63 : tensor<?x?xi1>, tensor<f16>, tensor<?x2x?x?xf16>) outs(%75 : tensor<?x2x?x?xf16>) {
    ^bb0(%in: i1, %in_17: f16, %in_18: f16, %out: f16):
      %119 = arith.select %in, %in_17, %in_18 : f16
      linalg.yield %119 : f16
    } -> tensor<?x2x?x?xf16>
    %77 = tensor.empty(%60, %dim_4, %dim_4) : tensor<?x2x?x?xf32>
    %78 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%76 : tensor<?x2x?x?xf16>) outs(%77 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f16, %out: f32):
      %119 = arith.extf %in : f16 to f32
      linalg.yield %119 : f32
    } -> tensor<?x2x?x?xf32>
    %79 = tensor.empty(%60, %dim_4) : tensor<?x2x?xi64>
    %80 = linalg.fill ins(%c0_i64 : i64) outs(%79 : tensor<?x2x?xi64>) -> tensor<?x2x?xi64>
    %81 = tensor.empty(%60, %dim_4) : tensor<?x2x?xf32>
    %82 = linalg.fill ins(%cst_0 : f32) outs(%81 : tensor<?x2x?xf32>) -> tensor<?x2x?xf32>
    %83:2 = linalg.generic {indexing_maps = [#map, #map9, #map9], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%78 : tensor<?x2x?x?xf32>) outs(%82, %80 : tensor<?x2x?xf32>, tensor<?x2x?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_17: i64):
      %119 = linalg.index 3 : index
      %120 = arith.index_cast %119 : index to i64
      %121 = arith.maximumf %in, %out : f32
      %122 = arith.cmpf ogt, %in, %out : f32
      %123 = arith.select %122, %120, %out_17 : i64
      linalg.yield %121, %123 : f32, i64
    } -> (tensor<?x2x?xf32>, tensor<?x2x?xi64>)
    %expanded_11 = tensor.expand_shape %83#0 [[0], [1], [2, 3]] output_shape [%60, 2, %dim_4, 1] : tensor<?x2x?xf32> into tensor<?x2x?x1xf32>
    %84 = linalg.generic {indexing_maps = [#map, #map10, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%78, %expanded_11 : tensor<?x2x?x?xf32>, tensor<?x2x?x1xf32>) outs(%77 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %in_17: f32, %out: f32):
      %119 = arith.subf %in, %in_17 : f32
      linalg.yield %119 : f32
    } -> tensor<?x2x?x?xf32>
    %85 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%84 : tensor<?x2x?x?xf32>) outs(%77 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %119 = math.exp %in : f32
      linalg.yield %119 : f32
    } -> tensor<?x2x?x?xf32>
    %86 = tensor.empty(%60, %dim_4) : tensor<?x2x?x1xf32>
    %87 = linalg.fill ins(%cst : f32) outs(%86 : tensor<?x2x?x1xf32>) -> tensor<?x2x?x1xf32>
    %88 = linalg.generic {indexing_maps = [#map, #map10], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%85 : tensor<?x2x?x?xf32>) outs(%87 : tensor<?x2x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %119 = arith.addf %in, %out : f32
      linalg.yield %119 : f32
    } -> tensor<?x2x?x1xf32>
    %89 = linalg.generic {indexing_maps = [#map, #map10, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%85, %88 : tensor<?x2x?x?xf32>, tensor<?x2x?x1xf32>) outs(%77 : tensor<?x2x?x?xf32>) {
    ^bb0(%in: f32, %in_17: f32, %out: f32):
      %119 = arith.divf %in, %in_17 : f32
      linalg.yield %119 : f32
    } -> tensor<?x2x?x?xf32>
    %90 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%89 : tensor<?x2x?x?xf32>) outs(%75 : tensor<?x2x?x?xf16>) {
    ^bb0(%in: f32, %out: f16):
      %119 = arith.truncf %in : f32 to f16
      linalg.yield %119 : f16
    } -> tensor<?x2x?x?xf16>
    cf.assert %4, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %5, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %5, "unimplemented: dynamic negative broadcast sizes"
    %91 = tensor.empty(%dim, %dim_4, %dim_4) : tensor<?x2x?x?xf16>
    %92 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%91 : tensor<?x2x?x?xf16>) {
    ^bb0(%out: f16):
      %119 = linalg.index 0 : index
      %120 = linalg.index 1 : index
      %121 = linalg.index 2 : index
      %122 = linalg.index 3 : index
      %123 = arith.cmpi eq, %60, %c1 : index
      %124 = arith.select %123, %c0, %119 : index
      %125 = arith.cmpi eq, %dim_4, %c1 : index
      %126 = arith.select %125, %c0, %121 : index
      %127 = arith.select %125, %c0, %122 : index
      %extracted = tensor.extract %90[%124, %120, %126, %127] : tensor<?x2x?x?xf16>
      linalg.yield %extracted : f16
    } -> tensor<?x2x?x?xf16>
    %93 = arith.muli %14, %1 : i64
    %94 = arith.addi %15, %c1_i64 : i64
    %95 = arith.select %13, %9, %93 : i64
    %96 = arith.select %13, %94, %10 : i64
    %97 = arith.cmpi sle, %96, %c1_i64 : i64
    cf.assert %97, "must have at most one inferred (negative) dimension"
    %98 = arith.muli %18, %1 : i64
    %99 = arith.divsi %98, %95 : i64
    %100 = arith.select %8, %99, %3 : i64
    %101 = arith.select %13, %99, %1 : i64
    %from_elements_12 = tensor.from_elements %100, %101, %101 : tensor<3xi64>
    %reshape_13 = tensor.reshape %92(%from_elements_12) : (tensor<?x2x?x?xf16>, tensor<3xi64>) -> tensor<?x?x?xf16>
    cf.assert %4, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %5, "unimplemented: dynamic negative broadcast sizes"
    %102 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%6 : tensor<?x2x?x16xf16>) {
    ^bb0(%out: f16):
      %119 = linalg.index 0 : index
      %120 = linalg.index 1 : index
      %121 = linalg.index 2 : index
      %122 = linalg.index 3 : index
      %dim_17 = tensor.dim %arg2, %c0 : tensor<?x2x?x16xf16>
      %123 = arith.cmpi eq, %dim_17, %c1 : index
      %124 = arith.select %123, %c0, %119 : index
      %dim_18 = tensor.dim %arg2, %c2 : tensor<?x2x?x16xf16>
      %125 = arith.cmpi eq, %dim_18, %c1 : index
      %126 = arith.select %125, %c0, %121 : index
      %extracted = tensor.extract %arg2[%124, %120, %126, %122] : tensor<?x2x?x16xf16>
      linalg.yield %extracted : f16
    } -> tensor<?x2x?x16xf16>
    cf.assert %17, "must have at most one inferred (negative) dimension"
    %reshape_14 = tensor.reshape %102(%from_elements) : (tensor<?x2x?x16xf16>, tensor<3xi64>) -> tensor<?x?x16xf16>
    %103 = arith.index_cast %100 : i64 to index
    %104 = arith.index_cast %101 : i64 to index
    %105 = arith.cmpi eq, %100, %21 : i64
    cf.assert %105, "mismatching contracting dimension"
    %106 = arith.cmpi eq, %101, %22 : i64
    cf.assert %106, "mismatching contracting dimension"
    %107 = tensor.empty(%103, %104) : tensor<?x?x16xf32>
    %108 = linalg.fill ins(%cst : f32) outs(%107 : tensor<?x?x16xf32>) -> tensor<?x?x16xf32>
    %109 = linalg.batch_matmul ins(%reshape_13, %reshape_14 : tensor<?x?x?xf16>, tensor<?x?x16xf16>) outs(%108 : tensor<?x?x16xf32>) -> tensor<?x?x16xf32>
    %110 = tensor.empty(%103, %104) : tensor<?x?x16xf16>
    %111 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%109 : tensor<?x?x16xf32>) outs(%110 : tensor<?x?x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %119 = arith.truncf %in : f32 to f16
      linalg.yield %119 : f16
    } -> tensor<?x?x16xf16>
    %112 = arith.muli %48, %c16_i64 : i64
    %113 = arith.cmpi sle, %49, %c1_i64 : i64
    cf.assert %113, "must have at most one inferred (negative) dimension"
    %114 = arith.muli %100, %101 : i64
    %115 = arith.muli %114, %c16_i64 : i64
    %116 = arith.divsi %115, %112 : i64
    %117 = arith.select %42, %116, %0 : i64
    %118 = arith.select %13, %116, %1 : i64
    %from_elements_15 = tensor.from_elements %117, %c2_i64, %118, %c16_i64 : tensor<4xi64>
    %reshape_16 = tensor.reshape %111(%from_elements_15) : (tensor<?x?x16xf16>, tensor<4xi64>) -> tensor<?x2x?x16xf16>
    return %reshape_16 : tensor<?x2x?x16xf16>
  }
}
