<?xml version="1.0" encoding="UTF-8"?>
<!-- A project of its own that uses Offload. `mvn verify` builds and runs it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>example</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.offload</groupId>
      <artifactId>offload</artifactId>
      <version>0.1.0</version>
      <!-- With NVRTC inside, so that lambdas need only the driver. -->
      <classifier>nvrtc</classifier>
    </dependency>
  </dependencies>

  <repositories>
    <repository>
      <!-- Unpack a release's Maven archive here, or run scripts/install-maven -Pnvrtc. -->
      <id>offload</id>
      <url>${project.baseUri}maven-repository</url>
    </repository>
  </repositories>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <arguments>
            <argument>-Dgpu.enable=sort</argument>
            <argument>--enable-native-access=dev.offload</argument>
            <argument>--module-path</argument>
            <modulepath/>
            <argument>--module=example/example.Main</argument>
          </arguments>
        </configuration>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>exec</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
