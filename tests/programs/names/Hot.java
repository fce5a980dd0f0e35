/** Spends its time in one method that HotSpot compiles. */
public class Hot {
    static volatile int sink;

    static int hotLoop(int rounds) {
        int value = 1;
        for (int i = 0; i < rounds; i++) {
            value = value * value + i;
        }
        return value;
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 3000; i++) {
            sink = hotLoop(100000);
        }
    }
}
