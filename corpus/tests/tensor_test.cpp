#include <gtest/gtest.h>

#include <tessel/Ops.h>

using namespace tessel;

TEST(Tensor, TransposeLeavesGaps) {
  Tensor matrix({2, 3}, DType::Float, Device::CPU);
  Tensor view = matrix.transpose(0, 1);
  EXPECT_FALSE(view.is_contiguous());
  EXPECT_TRUE(view.contiguous().is_contiguous());
}

TEST(Ops, BlendMeetsHalfway) {
  Tensor low({4}, DType::Float, Device::CPU);
  Tensor high = empty_like(low);
  fill(low, 1.0);
  fill(high, 3.0);
  EXPECT_EQ(sum_cpu(blend(low, high)).data<float>()[0], 8.0f);
}
