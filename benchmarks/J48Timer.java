import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Prints J48's least CPU seconds over several fits, which warm the JVM, and its leaves. */
public class J48Timer {
    public static void main(String[] arguments) throws Exception {
        Instances data = DataSource.read(arguments[0]);
        data.setClassIndex(data.numAttributes() - 1);
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE, spent = 0;
        J48 tree = new J48();
        for (int fit = 0; fit < 20 && spent < 8e9; fit++) {
            long start = clock.getCurrentThreadCpuTime();
            tree.buildClassifier(data);
            long time = clock.getCurrentThreadCpuTime() - start;
            least = Math.min(least, time);
            spent += time;
        }
        System.out.println(least / 1e9 + " " + (int) tree.measureNumLeaves());
    }
}
