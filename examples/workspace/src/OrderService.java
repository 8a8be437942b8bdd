package shop;

public class OrderService {
    private final Customers customers = new Customers();

    public Money total(Order order) {
        Money sum = order.sumOfItems();
        Customer customer = customers.findOrNull(order.customerId());
        return customer.discount().applyTo(sum);
    }
}
