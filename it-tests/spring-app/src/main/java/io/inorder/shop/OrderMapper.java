package io.inorder.shop;

import java.util.List;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Param;

/** Inserts a batch with one statement, through MyBatis. */
@Mapper
public interface OrderMapper {
  @Insert(
      """
      <script>
        INSERT INTO orders (id, customer, created_at) VALUES
        <foreach collection="orders" item="order" separator=",">
          (#{order.id}, #{order.customer}, #{order.createdAt})
        </foreach>
      </script>\
      """)
  int insertAll(@Param("orders") List<Order> orders);
}
